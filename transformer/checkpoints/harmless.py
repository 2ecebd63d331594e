"""Settings that change no token and no number of a forward pass. Any other that we do not implement is refused."""

import re
from collections.abc import Collection

from transformer.checkpoints.files import Settings
from transformer.errors import InputError

IN_CONFIG = re.compile(
    r"""
    _.* | .*version | architectures | model_type | name_or_path | tokenizer_class | finetuning_task | unsloth.*
    | transformers\.js_config | task_specific_params | (torch_)?dtype | use_bfloat16 | torchscript | tf_legacy_loss
    | .*(dropout|pdrop).* | initializer_.* | gradient_checkpointing | use_cache | chunk_size_feed_forward  # training
    | output_.* | return_dict.* | is_encoder_decoder | (bos|eos|pad|sep|cls|unk|mask|decoder_start)_token_ids?
    | vocab_size | id2label | label2id | num_labels | problem_type | summary_.* | pooler_.* | directionality
    # How `transformers` generates by default. We decode as the caller asks.
    | (max|min)_length | do_sample | early_stopping | num_beams | num_beam_groups | temperature | top_[kp] | typical_p
    | .*penalty | .*no_repeat_ngram_size | bad_words_ids | num_return_sequences | forced_.* | remove_invalid_values
    | .*suppress_tokens | prefix
    """,
    re.VERBOSE,
)
IN_TOKENIZER = re.compile(
    r"""
    _.* | name_or_path | .*_files? | tokenizer_class | backend | is_local | local_files_only | use_fast | from_slow
    | vocab_size | model_type | transformers_version | response_(schema|template)
    | (model_)?max_len(gth)? | pad.* | truncation.* | stride | model_input_names | processor_class  # batching
    | clean_up_tokenization_spaces | errors | trim_offsets | spaces_between_special_tokens  # decoding
    | sp_model_kwargs | use_default_system_prompt | do_basic_tokenize | never_split  # which `transformers` ignores too
    | .*_token | .*special_tokens | added_tokens_decoder | extra_ids | chat_template  # read by pretrained_vocabulary.py
    | do_lower_case | tokenize_chinese_chars | strip_accents | add_prefix_space | legacy  # and by tokenizer_classes.py
    """,
    re.VERBOSE,
)


def refuse_unknown(file: str, settings: Settings, harmless: re.Pattern[str], known: Collection[str] = ()) -> None:
    """One that is null or empty says nothing."""
    for name, value in settings.items():
        if name not in known and value not in (None, {}, []) and not harmless.fullmatch(name):
            raise InputError("unknown_setting", file=file, name=name[:100], value=str(value)[:100])
