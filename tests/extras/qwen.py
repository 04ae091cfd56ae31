"""Tiny random checkpoints of the Qwen audio language models, with working processors."""

import json
import tempfile
from pathlib import Path

import pytest
import torch

TOKENS = {
    "audio_token": "<|AUDIO|>",
    "audio_bos_token": "<|audio_bos|>",
    "audio_eos_token": "<|audio_eos|>",
    "image_token": "<|IMAGE|>",
    "video_token": "<|VIDEO|>",
    "vision_bos_token": "<|vision_bos|>",
    "vision_eos_token": "<|vision_eos|>",
}
CHAT = (
    "{% for m in messages %}[{{ m.role }}]{% for part in m.content %}"
    "{% if part.type == 'audio' %}<|audio_bos|><|AUDIO|><|audio_eos|>{% else %}{{ part.text }}{% endif %}"
    "{% endfor %};{% endfor %}{% if add_generation_prompt %}[bot]{% endif %}"
)
# Weights this large make the last token depend strongly on all that comes before it.
SPREAD = {"initializer_range": 0.2}
TEXT = {
    "vocab_size": 300,
    "hidden_size": 32,
    "intermediate_size": 37,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    **SPREAD,
}
AUDIO = {"d_model": 32, "encoder_layers": 1, "encoder_attention_heads": 2, "encoder_ffn_dim": 37, **SPREAD}
VISION = {"depth": 1, "hidden_size": 16, "intermediate_size": 16, "num_heads": 2, "out_hidden_size": 32}
ROPE = {"rope_type": "default", "rope_theta": 10000.0, "mrope_section": [2, 3, 3]}


def byte_vocabulary():
    from tokenizers.pre_tokenizers import ByteLevel

    return {symbol: index for index, symbol in enumerate(sorted(ByteLevel.alphabet()))}


def bpe_files(folder, symbols):
    (folder / "vocab.json").write_text(json.dumps({symbol: index for index, symbol in enumerate(symbols)}))
    (folder / "merges.txt").write_text("#version: 0.2\n")
    return str(folder / "vocab.json"), str(folder / "merges.txt")


def tokenizer():
    from transformers import Qwen2Tokenizer

    with tempfile.TemporaryDirectory() as folder:
        files = bpe_files(Path(folder), byte_vocabulary())
        return Qwen2Tokenizer(*files, extra_special_tokens=TOKENS, padding_side="left")


def save(folder, cls, config, processor):
    torch.manual_seed(0)
    cls(config).save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


def qwen2_audio(folder):
    import transformers as hf

    words = tokenizer()
    config = hf.Qwen2AudioConfig(
        audio_config={"model_type": "qwen2_audio_encoder", **AUDIO},
        text_config={"model_type": "qwen2", **TEXT},
        audio_token_index=words.audio_token_id,
        **SPREAD,
    )
    processor = hf.Qwen2AudioProcessor(hf.WhisperFeatureExtractor(feature_size=128), words)
    return save(folder, hf.Qwen2AudioForConditionalGeneration, config, processor)


def omni(folder, generation="Qwen2_5Omni"):
    """The "thinker" of Qwen2.5-Omni or, for "Qwen3OmniMoe", of Qwen3-Omni."""
    pytest.importorskip("torchvision", reason="the omni extra is not installed")
    import transformers as hf

    if hf.__version__.startswith("4."):
        pytest.skip("the tiny Omni checkpoints are built with transformers 5")

    words = tokenizer()
    audio, text, vision = {**AUDIO, "output_dim": 32}, {**TEXT, "rope_parameters": ROPE}, VISION
    if generation == "Qwen3OmniMoe":
        audio |= {"downsample_hidden_size": 4, "n_window": 50, "n_window_infer": 800}
        text |= {"num_experts": 2, "num_experts_per_tok": 2, "moe_intermediate_size": 16}
        vision = {**VISION, "deepstack_visual_indexes": [0]}
    config = getattr(hf, f"{generation}ThinkerConfig")(
        audio_config=audio,
        text_config=text,
        vision_config=vision,
        audio_token_id=words.audio_token_id,
        image_token_id=words.image_token_id,
        video_token_id=words.video_token_id,
        audio_start_token_id=words.audio_bos_token_id,
        audio_end_token_id=words.audio_eos_token_id,
        vision_start_token_id=words.vision_bos_token_id,
        **SPREAD,
    )
    processor = getattr(hf, f"{generation}Processor")(
        image_processor=hf.Qwen2VLImageProcessor(),
        video_processor=hf.Qwen2VLVideoProcessor(),
        feature_extractor=hf.WhisperFeatureExtractor(feature_size=128, chunk_length=32),
        tokenizer=words,
        chat_template=CHAT,
    )
    return save(folder, getattr(hf, f"{generation}ThinkerForConditionalGeneration"), config, processor)


def without(folder, part):
    """Removes the weights that have `part` in their names."""
    from safetensors.torch import load_file, save_file

    file = folder / "model.safetensors"
    save_file({name: weight.clone() for name, weight in load_file(file).items() if part not in name}, file)
    return folder
