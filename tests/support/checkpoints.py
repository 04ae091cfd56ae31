"""Tiny checkpoints of the true architectures, with seeded random weights. Each builder returns its folder."""

import io
import json

WORDS = "the quick brown fox jumps over the lazy dog while rain falls and a rooster crows"
LAYERS = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 37}
FRONT = {"conv_dim": (16,) * 7, "num_conv_pos_embeddings": 16, "num_conv_pos_embedding_groups": 2}
LAYER_NORM = {"feat_extract_norm": "layer", "do_stable_layer_norm": True, "conv_bias": True}
SEQ2SEQ = {
    f"{side}_{key}": value
    for side in ("encoder", "decoder")
    for key, value in (("layers", 2), ("attention_heads", 2), ("ffn_dim", 37))
}


def save(folder, cls, config, *processors):
    """Fresh biases are zero and fresh norms are one, which would hide a layer that is left out."""
    import torch

    with torch.random.fork_rng(devices=[]), torch.no_grad():
        torch.manual_seed(0)
        model = cls(config)
        for weight in model.parameters():
            weight.add_(torch.randn_like(weight) * (0.1 if weight.ndim < 2 else weight[0].numel() ** -0.5))
    for part in (model, *processors):
        part.save_pretrained(folder)
    return folder


def clap(folder, *, fused=False, tiny=True):
    import transformers
    from tokenizers.pre_tokenizers import ByteLevel

    tokens = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet())]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "vocab.json").write_text(json.dumps({token: at for at, token in enumerate(tokens)}))
    (folder / "merges.txt").write_text("#version: 0.2\n")
    tokenizer = transformers.RobertaTokenizer.from_pretrained(folder)
    extractor = transformers.ClapFeatureExtractor(truncation="fusion" if fused else "rand_trunc")
    small = {"patch_embeds_hidden_size": 8, "hidden_size": 64, "depths": [2, 1, 1, 2]}
    audio = {**small, "num_attention_heads": [2, 1, 1, 2]} if tiny else {}
    config = transformers.ClapConfig(
        text_config={**LAYERS, "vocab_size": len(tokens)},
        audio_config={**audio, "enable_fusion": fused, "fusion_type": "aff_2d" if fused else None},
    )
    return save(folder, transformers.ClapModel, config, transformers.ClapProcessor(extractor, tokenizer))


def clip(folder):
    """CLIP, whose text side Wav2CLIP uses."""
    import transformers
    from tokenizers.pre_tokenizers import ByteLevel

    letters = sorted(ByteLevel.alphabet())
    tokens = [*letters, *(f"{letter}</w>" for letter in letters), "<|startoftext|>", "<|endoftext|>"]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "vocab.json").write_text(json.dumps({token: at for at, token in enumerate(tokens)}))
    (folder / "merges.txt").write_text("#version: 0.2\n")
    text = {**LAYERS, "vocab_size": len(tokens), "bos_token_id": 512, "eos_token_id": 513}
    config = transformers.CLIPConfig(text_config=text, vision_config=LAYERS)
    return save(folder, transformers.CLIPModel, config, transformers.CLIPTokenizer.from_pretrained(folder))


def waveform(folder, head="Wav2Vec2ForCTC", *, standardise=True, **settings):
    """Any relative of wav2vec2, under any head."""
    import transformers

    cls = getattr(transformers, head)
    config = cls.config_class(**{**LAYERS, **FRONT, **settings})
    return save(folder, cls, config, transformers.Wav2Vec2FeatureExtractor(do_normalize=standardise))


def translator(folder):
    """As xls-r-2b-21-to-en: wav2vec2 with an adapter that shortens time, in front of a decoder."""
    import transformers

    encoder = transformers.Wav2Vec2Config(
        **LAYERS, **FRONT, **LAYER_NORM, add_adapter=True, output_hidden_size=24
    )
    decoder = transformers.MBartConfig(**SEQ2SEQ, d_model=24, vocab_size=16)
    config = transformers.SpeechEncoderDecoderConfig.from_encoder_decoder_configs(encoder, decoder)
    return save(
        folder, transformers.SpeechEncoderDecoderModel, config, transformers.Wav2Vec2FeatureExtractor()
    )


def whisper(folder, head="WhisperForConditionalGeneration", **settings):
    import transformers

    folder.mkdir(parents=True, exist_ok=True)
    (folder / "vocab.json").write_text(json.dumps({"<|endoftext|>": 0, "a": 1}))
    (folder / "merges.txt").write_text("#version: 0.2\n")
    tokenizer = transformers.WhisperTokenizer.from_pretrained(folder)
    ids = {f"{name}_token_id": 0 for name in ("pad", "bos", "eos", "decoder_start")}
    config = transformers.WhisperConfig(**SEQ2SEQ, **ids, d_model=32, vocab_size=8, **settings)
    processor = transformers.WhisperProcessor(transformers.WhisperFeatureExtractor(), tokenizer)
    return save(folder, getattr(transformers, head), config, processor)


def transcriber(folder):
    """An English-only Whisper, with the rules that transcribing needs."""
    rules = {"decoder_start_token_id": 0, "eos_token_id": 0, "no_timestamps_token_id": 1}
    (whisper(folder) / "generation_config.json").write_text(json.dumps({**rules, "is_multilingual": False}))
    return folder


def ast(folder):
    import transformers

    config = transformers.ASTConfig(**LAYERS)
    return save(folder, transformers.ASTForAudioClassification, config, transformers.ASTFeatureExtractor())


def encodec(folder):
    import transformers

    config = transformers.EncodecConfig(hidden_size=16, num_filters=2, codebook_size=64, num_lstm_layers=1)
    return save(folder, transformers.EncodecModel, config, transformers.EncodecFeatureExtractor())


def dac(folder):
    """A codec with no recipe, whose frames come last and whose extractor gives a mask that it refuses."""
    import transformers

    sizes = {"encoder_hidden_size": 4, "decoder_hidden_size": 16, "codebook_size": 64, "n_codebooks": 2}
    config = transformers.DacConfig(**sizes, downsampling_ratios=[4, 8], sampling_rate=16000)
    extractor = transformers.DacFeatureExtractor(sampling_rate=16000, hop_length=config.hop_length)
    return save(folder, transformers.DacModel, config, extractor)


def language_model(folder):
    """A text model whose tokenizer adds no token of its own, so that an empty text has none."""
    import transformers
    from tokenizers import Tokenizer, models, pre_tokenizers

    vocabulary = {word: at for at, word in enumerate(dict.fromkeys(["<end>", "<unk>", *WORDS.split()]))}
    words = Tokenizer(models.WordLevel(vocabulary, "<unk>"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words, pad_token="<end>")
    config = transformers.LlamaConfig(**LAYERS, vocab_size=len(vocabulary))
    return save(folder, transformers.LlamaModel, config, tokenizer)


def speecht5(folder, head="SpeechT5ForSpeechToText"):
    import sentencepiece
    import transformers

    pieces = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([WORDS]),
        model_writer=pieces,
        model_type="char",
        minloglevel=2,
        bos_id=0,
        pad_id=1,
        eos_id=2,
        unk_id=3,
    )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "spm_char.model").write_bytes(pieces.getvalue())
    tokenizer = transformers.SpeechT5Tokenizer(str(folder / "spm_char.model"), model_max_length=450)
    processor = transformers.SpeechT5Processor(transformers.SpeechT5FeatureExtractor(), tokenizer)
    config = transformers.SpeechT5Config(
        **SEQ2SEQ, **FRONT, hidden_size=32, speech_decoder_prenet_units=8, speech_decoder_postnet_units=8
    )
    return save(folder, getattr(transformers, head), config, processor)


def seamless(folder, model="SeamlessM4Tv2Model"):
    import transformers

    cls = getattr(transformers, model)
    config = cls.config_class(
        **SEQ2SEQ,
        **{f"t2u_{key}": value for key, value in SEQ2SEQ.items()},
        hidden_size=32,
        vocab_size=16,
        t2u_vocab_size=16,
        speech_encoder_layers=2,
        speech_encoder_attention_heads=2,
        speech_encoder_intermediate_size=37,
        upsample_initial_channel=32,
        **dict.fromkeys(
            ("unit_hifi_gan_vocab_size", "unit_embed_dim", "lang_embed_dim", "spkr_embed_dim"), 8
        ),
        char_vocab_size=16,
        t2u_variance_predictor_embed_dim=32,
    )
    return save(folder, cls, config, transformers.SeamlessM4TFeatureExtractor())


def mctct(folder):
    import transformers

    config = transformers.MCTCTConfig(**LAYERS, attention_head_dim=16, vocab_size=16)
    return save(folder, transformers.MCTCTForCTC, config, transformers.MCTCTFeatureExtractor())
