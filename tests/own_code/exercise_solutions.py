"""Answers to examples/write_it_yourself.ipynb, as a student would write them."""

import torch


def softmax(x):
    powers = torch.exp(x - x.amax(dim=-1, keepdim=True))
    return powers / powers.sum(dim=-1, keepdim=True)


def causal_mask(length):
    return torch.tril(torch.ones(length, length)).bool()


def attention(q, k, v, mask):
    scores = q @ k.transpose(-2, -1) / q.shape[-1] ** 0.5
    scores = scores.masked_fill(~mask, -torch.inf)
    return softmax(scores) @ v


def split_heads(x, heads):
    batch, length, d_model = x.shape
    return x.reshape(batch, length, heads, d_model // heads).transpose(1, 2)


def join_heads(x):
    batch, heads, length, d_k = x.shape
    return x.transpose(1, 2).reshape(batch, length, heads * d_k)


def position_code(length, d_model):
    angles = torch.arange(length)[:, None] / 10000 ** (torch.arange(0, d_model, 2) / d_model)
    code = torch.zeros(length, d_model)
    code[:, 0::2], code[:, 1::2] = angles.sin(), angles.cos()
    return code


def layer_norm(x, gamma, beta, eps=1e-5):
    mean = x.mean(dim=-1, keepdim=True)
    variance = x.var(dim=-1, keepdim=True, correction=0)
    return gamma * (x - mean) / torch.sqrt(variance + eps) + beta


def batch_norm(x, real, gamma, beta, running, eps=1e-5):
    if running is None:
        mean, variance = x[real].mean(dim=0), x[real].var(dim=0, correction=0)
    else:
        mean, variance = running
    return gamma * (x - mean) / torch.sqrt(variance + eps) + beta
