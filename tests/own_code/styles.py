"""Small Transformers in the styles that students copy. Each takes the name of one bug to have, or None."""

from math import inf, sqrt

import torch
from torch import nn
from torch.nn import functional

WORDS, WIDTH, HEADS, D = 30, 16, 4, 4
SOURCE = torch.tensor([[5, 9, 14, 7, 21, 3, 11], [8, 17, 6, 25, 0, 0, 0], [4, 12, 13, 19, 22, 10, 0]])
TARGET = torch.tensor([[1, 12, 19, 4, 27], [1, 23, 10, 0, 0], [1, 6, 7, 8, 0]])


def waves(length):
    angles = torch.arange(length)[:, None] / 100 ** (torch.arange(0, WIDTH, 2) / WIDTH)
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)


class Part(nn.Module):
    def __init__(self, bug=None):
        super().__init__()
        self.bug = bug


class PaperNorm(Part):
    def __init__(self, bug=None):
        super().__init__(bug)
        self.gain, self.shift = nn.Parameter(torch.ones(WIDTH)), nn.Parameter(torch.zeros(WIDTH))

    def forward(self, x):
        axis = {"norm along batch": 0, "norm along tokens": 1}.get(self.bug, -1)
        spread = x.std(axis, keepdim=True, unbiased=self.bug == "sample variance")
        return self.gain * (x - x.mean(axis, keepdim=True)) / (spread + 1e-6) + self.shift


class PaperAttention(Part):
    def __init__(self, bug):
        super().__init__(bug)
        self.linears = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in range(4))

    def split(self, x):
        if self.bug == "bare split":
            return x.view(len(x), HEADS, -1, D)  # the bare split
        return x.view(len(x), -1, HEADS, D).transpose(1, 2)

    def forward(self, x, memory, mask):
        q, k, v = (self.split(linear(each)) for linear, each in zip(self.linears, (x, memory, memory), strict=False))
        scores = torch.matmul(q, k.transpose(-2, -1)) / {"no scale": 1, "times root": 0.5}.get(self.bug, 2)
        if self.bug == "dropped fill":
            scores.masked_fill(mask == 0, -1e9)
        elif self.bug == "mask multiplied":
            scores = scores * mask
        elif self.bug in ("inverted", "inverted, finite"):
            scores = scores.masked_fill(mask, -inf if self.bug == "inverted" else -1e9)
        else:
            scores = scores.masked_fill(mask == 0, -1e9)
        self.weights = scores.softmax(dim={"over queries": -2, "over heads": 1}.get(self.bug, -1))
        heads = torch.matmul(self.weights, v)
        if self.bug != "bare join":
            heads = heads.transpose(1, 2)
        return self.linears[3](heads.reshape(len(x), -1, WIDTH))  # the join


class Paper(Part):
    """An encoder-decoder, with boolean masks that it makes itself."""

    def __init__(self, bug=None):
        super().__init__(bug)
        self.words, self.out = nn.Embedding(WORDS, WIDTH), nn.Linear(WIDTH, WORDS)
        attentions = [PaperAttention(bug) for _ in range(3)]
        self.attentions = attentions if bug == "plain list" else nn.ModuleList(attentions)
        self.norms = nn.ModuleList(PaperNorm(bug) for _ in range(3))
        self.register_buffer("code", waves(20))

    def embed(self, ids):
        code = self.code[: len(ids), None] if self.bug == "positions along batch" else self.code[: ids.shape[1]]
        return self.words(ids) * sqrt(WIDTH) + code

    def forward(self, source, target):
        real = (source != 0)[:, None, None, :]
        past = torch.ones(target.shape[1], target.shape[1]).tril(int(self.bug == "one ahead")).bool()
        x, y = self.embed(source), self.embed(target)
        x = self.norms[0](x + self.attentions[0](x, x, real.mT if self.bug == "hides queries" else real))
        y = self.norms[1](y + self.attentions[1](y, y, past & (target != 0)[:, None, None, :]))
        y = self.norms[2](y + self.attentions[2](y, x, real | (self.bug == "no memory mask")))
        return self.out(y).log_softmax(-1)


class GptBlock(Part):
    def __init__(self, bug):
        super().__init__(bug)
        self.norm, self.qkv, self.out = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)

    def forward(self, x):
        batch, length, _ = x.shape
        q, k, v = (each.view(batch, length, HEADS, D).transpose(1, 2) for each in self.qkv(self.norm(x)).chunk(3, -1))
        if self.bug == "bare split in three":  # Q, K and V each get a third of the tokens
            q, k, v = self.qkv(self.norm(x)).view(3, batch, HEADS, length, D)
        if self.bug in ("fill of -20", "fill of -1e4"):
            scores = q @ k.mT
            scores *= D**-0.5
            scores.masked_fill_(torch.ones(length, length).triu(1).bool(), float(self.bug.split()[-1]))
            heads = scores.softmax(-1) @ v
        else:
            dropout = 0.2 if self.training or self.bug == "dropout on" else 0
            is_causal = self.training if self.bug == "mask in training" else self.bug != "no causal mask"
            heads = functional.scaled_dot_product_attention(q, k, v, None, dropout, is_causal)
        return x + self.out((heads if self.bug == "bare join" else heads.transpose(1, 2)).reshape(x.shape))


class Gpt(Part):
    """Its positions start at 0. It returns flattened logits and a loss; or, without targets, the last logits."""

    def __init__(self, bug=None):
        super().__init__(bug)
        self.words, self.positions = nn.Embedding(WORDS, WIDTH), nn.Parameter(torch.zeros(1, 12, WIDTH))
        self.blocks = nn.Sequential(*([GptBlock(bug)] * 2 if bug == "one block" else [GptBlock(bug), GptBlock(bug)]))
        self.out = nn.Linear(WIDTH, WORDS)
        self.out.weight = self.words.weight

    def forward(self, ids, targets=None):
        x = self.words(ids)
        x = self.blocks(x if self.bug == "no positions" else x + self.positions[:, : ids.shape[1]])
        if self.bug == "layer made in forward":
            x = nn.Linear(WIDTH, WIDTH)(x)
        if targets is None:
            return self.out(x[:, [-1]]), None
        logits = self.out(x).view(-1, WORDS)
        return logits, functional.cross_entropy(logits, targets.flatten())


class Folded(Part):
    """A classifier that folds its heads into the batch, takes the lengths, and pools by a mean."""

    def __init__(self, bug=None):
        super().__init__(bug)
        self.words, self.positions = nn.Embedding(WORDS, WIDTH), nn.Embedding(12, WIDTH)
        self.q, self.k, self.v = (nn.Linear(WIDTH, WIDTH) for _ in range(3))
        self.out = nn.Linear(WIDTH, 3)

    def split(self, x):
        x = x.reshape(len(x), -1, HEADS, D)
        return (x if self.bug == "bare split" else x.permute(0, 2, 1, 3)).reshape(len(x) * HEADS, -1, D)

    def forward(self, ids, lengths):
        batch, length = ids.shape
        x = self.words(ids) + (self.bug != "no positions") * self.positions(torch.arange(length))
        scores = torch.bmm(self.split(self.q(x)), self.split(self.k(x)).transpose(1, 2)) / torch.tensor([2.0])
        each = lengths.repeat(HEADS) if self.bug == "lengths in wrong order" else lengths.repeat_interleave(HEADS)
        scores[(torch.arange(length) >= each[:, None, None]).expand_as(scores)] = -1e6
        weights = functional.softmax(scores, dim=1 if self.bug == "over queries" else 2)
        heads = torch.bmm(weights, self.split(self.v(x))).reshape(batch, HEADS, length, D)
        x = x + heads.permute(0, 2, 1, 3).flatten(2)
        if self.bug == "mean over padding":
            return self.out(x.mean(1))  # the pooling
        return self.out((x * (torch.arange(length) < lengths[:, None])[..., None]).sum(1) / lengths[:, None])


class Einsum(Part):
    """[token, batch, feature] throughout, with a softmax written by hand and an additive mask given by keyword."""

    def __init__(self, bug=None):
        super().__init__(bug)
        self.words, self.qkv = nn.Embedding(WORDS, WIDTH), nn.Parameter(torch.randn(3, WIDTH, HEADS, D) / 4)
        self.out = nn.Linear(WIDTH, WORDS)

    def forward(self, ids, *, mask):
        x = self.words(ids) + (waves(ids.shape[1]) if self.bug == "positions along batch" else waves(len(ids))[:, None])
        x = x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6)
        q, k, v = (torch.einsum("tbm,mhd->tbhd", x, weight) for weight in self.qkv)
        scores = torch.einsum("ibhd,jbhd->ijbh", q / 2, k) + mask[..., None, None] * (self.bug != "0 × ∞")
        axis = -1 if self.bug == "over heads" else 1
        powers = (scores - scores.amax(axis, keepdim=True)).exp()
        heads = torch.einsum("ijbh,jbhd->ibhd", powers / powers.sum(axis, keepdim=True), v)
        return {"logits": self.out(x + heads.flatten(2))}


class BuiltIn(Part):
    """`nn.Transformer`, with masks that are passed in."""

    def __init__(self, bug=None):
        super().__init__(bug)
        self.words, self.out = nn.Embedding(WORDS, WIDTH), nn.Linear(WIDTH, WORDS)
        self.core = nn.Transformer(WIDTH, HEADS, 1, 1, 24, batch_first=bug != "no batch_first")

    def forward(self, source, target, padding=None):
        x, y = (self.words(ids) + waves(ids.shape[1]) for ids in (source, target))
        if self.bug == "no batch_first":
            return self.out(self.core.encoder(x))
        future = None if self.bug == "no causal mask" else self.core.generate_square_subsequent_mask(y.shape[1])
        memory = None if self.bug == "no memory mask" else padding
        return self.out(self.core(x, y, tgt_mask=future, src_key_padding_mask=padding, memory_key_padding_mask=memory))


class Head(Part):
    def __init__(self, bug):
        super().__init__(bug)
        self.q, self.k, self.v = (nn.Linear(WIDTH, D) for _ in range(3))

    def forward(self, x):
        scores = self.q(x) @ self.k(x).mT / (D if self.bug == "scale by d" else sqrt(D))
        return scores.softmax(0 if self.bug == "over batch" else -1) @ self.v(x)


class Vision(Part):
    """A ViT with a module for each head, and a class token."""

    def __init__(self, bug=None):
        super().__init__(bug)
        self.patches, self.out = nn.Conv2d(3, WIDTH, 4, 4), nn.Linear(WIDTH, 5)
        self.first, self.positions = nn.Parameter(torch.zeros(1, 1, WIDTH)), nn.Parameter(torch.randn(1, 10, WIDTH))
        self.heads = nn.ModuleList(Head(bug) for _ in range(HEADS))

    def forward(self, images):
        x = torch.cat([self.first.expand(len(images), -1, -1), self.patches(images).flatten(2).mT], 1) + self.positions
        heads = torch.stack([head(x) for head in self.heads], dim=1 if self.bug == "bare join" else 2)
        return self.out((x + heads.view(x.shape))[:, 0])


def example(style, bug=None, seed=0):
    """The module, its positional inputs, and the other arguments of `check`."""
    torch.manual_seed(seed)
    future = torch.full((7, 7), -inf).triu(1)
    inputs, options = {
        Paper: ((SOURCE, TARGET), {"causal": 1}),
        Gpt: ((SOURCE, SOURCE.roll(-1, 1)), {"causal": 0}),
        Folded: ((SOURCE, (SOURCE != 0).sum(1)), {}),
        Einsum: ((SOURCE.T,), {"causal": "ids", "batch_first": False, "kwargs": {"mask": future}}),
        BuiltIn: ((SOURCE, TARGET), {"kwargs": {"padding": SOURCE == 0}, "causal": "target"}),
        Vision: ((torch.randn(2, 3, 12, 12),), {}),
    }[style]
    if bug == "no batch_first":
        return style(bug), inputs, {}
    return style(bug), inputs, {"pad_id": 0, **options}
