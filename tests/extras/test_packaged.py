"""The models with packages of their own, on random weights in the files that those packages publish."""

import socket
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
import torch

from earmark.encoders.cache.folders import Caching
from earmark.encoders.encoder import Encoder
from earmark.errors import EarmarkError, UnreachableError
from tests.extras.oracle import SECONDS, assert_matches, cosines, local, ours, sounds
from tests.extras.qwen import bpe_files, byte_vocabulary

TINY = {"hidden_size": 32, "intermediate_size": 37, "num_hidden_layers": 1, "num_attention_heads": 2}
CLIP = sounds(16000, [1])
CNN14 = """
spec_mag_power: 0.5
embedding_model: !new:speechbrain.lobes.models.Cnn14.Cnn14 {mel_bins: 32, emb_dim: 16}
modules:
    compute_stft: !new:speechbrain.processing.features.STFT
        {sample_rate: 44100, n_fft: 8192, win_length: 180, hop_length: 180}
    compute_fbank: !new:speechbrain.processing.features.Filterbank
        {sample_rate: 44100, n_fft: 8192, n_mels: 32}
    embedding_model: !ref <embedding_model>
pretrainer: !new:speechbrain.utils.parameter_transfer.Pretrainer
    loadables:
        embedding_model: !ref <embedding_model>
    paths:
        embedding_model: %s/tuned.ckpt
"""


def needs(module, extra):
    return pytest.importorskip(module, reason=f"the {extra} extra is not installed: see docs/extras.md")


def lively(model):
    """Weights under which a signal survives a deep network, and statistics that differ from the defaults."""
    for layer in model.modules():
        if isinstance(layer, torch.nn.Conv2d | torch.nn.Linear):
            layer.weight.data *= 6**0.5
        elif isinstance(layer, torch.nn.BatchNorm2d):
            layer.running_mean.normal_(0, 0.1)
    return model.state_dict()


def wrapper(name, **options):
    from mteb.models.model_implementations import MODEL_REGISTRY

    return MODEL_REGISTRY[name].loader(device="cpu", **options)


@pytest.fixture(autouse=True)
def downloads(tmp_path, monkeypatch):
    """Where torch keeps what packages download."""
    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)  # A folder here stands in for the Hub repository of the same name.
    torch.manual_seed(0)
    folder = tmp_path / "hub" / "checkpoints"
    folder.mkdir(parents=True)
    yield folder
    for file in tmp_path.rglob("*.pth"):  # Hundreds of megabytes.
        file.unlink()


@pytest.fixture
def yamnet():
    return lively(needs("torch_vggish_yamnet.yamnet.model", "vggish").YAMNet())


def test_vggish_gives_mtebs_vectors(downloads, tmp_path):
    torch.save(
        lively(needs("torch_vggish_yamnet.vggish.model", "vggish").VGGish()), downloads / "vggish_orig.pth"
    )
    assert_matches(local("vggish", tmp_path), wrapper("google/vggish"), SECONDS[:3], batch_size=1)


def test_yamnet_gives_mtebs_vectors(yamnet, downloads, tmp_path):
    torch.save(yamnet, downloads / "yamnet.pth")
    assert_matches(local("yamnet", tmp_path), wrapper("google/yamnet"), (*SECONDS, 1.455, 32), batch_size=1)


def test_wav2clip_gives_mtebs_vectors(downloads, tmp_path):
    parts = needs("wav2clip.model.encoder", "wav2clip")
    import transformers as hf

    audio = {"audio_encoder": parts.ResNetExtractor().encoder, "audio_transform": parts.MLPLayers()}
    torch.save(torch.nn.ModuleDict(audio).state_dict(), downloads / "Wav2CLIP.pt")
    symbols = [
        *byte_vocabulary(),
        *(f"{s}</w>" for s in byte_vocabulary()),
        "<|startoftext|>",
        "<|endoftext|>",
    ]
    folder = tmp_path / "openai" / "clip-vit-base-patch32"
    text = {**TINY, "vocab_size": 514, "bos_token_id": 512, "eos_token_id": 513}
    hf.CLIPModel(hf.CLIPConfig(text_config=text, vision_config=TINY)).save_pretrained(folder)
    words = hf.CLIPTokenizer(*bpe_files(folder, symbols), model_max_length=77)
    hf.CLIPProcessor(hf.CLIPImageProcessor(), words).save_pretrained(folder)
    reference = wrapper("lyrebird/wav2clip", model_name="", revision="")
    assert_matches(local("wav2clip", tmp_path), reference)


@pytest.fixture
def cnn14(tmp_path):
    needs("earmark.encoders.adapters.cnn14", "speechbrain")
    from speechbrain.lobes.models.Cnn14 import Cnn14

    folder = tmp_path / "speechbrain" / "cnn14-esc50"
    folder.mkdir(parents=True)
    (folder / "hyperparams.yaml").write_text(CNN14 % folder)
    torch.save(Cnn14(32, 16).state_dict(), folder / "tuned.ckpt")
    yield folder
    (folder / "tuned.ckpt").unlink()


def test_cnn14_gives_mtebs_vectors(cnn14, tmp_path):
    reference = wrapper("speechbrain/cnn14-esc50", model_name=str(cnn14))
    assert_matches(local("cnn14-esc50", tmp_path), reference, batch_size=1)
    assert not torch.backends.cuda.matmul.allow_tf32


def test_speechbrain_recipes_run_only_when_trusted(cnn14, tmp_path):
    (cnn14 / "hyperparams.yaml").write_text("mark: !apply:os.mkdir [ran]")
    with pytest.raises(EarmarkError, match="add `trust_remote_code: true`"):
        ours(Encoder(local("cnn14-esc50", tmp_path, trust_remote_code=None)), CLIP)
    assert not Path("ran").exists()


@pytest.mark.parametrize("version", ["2022", "2023"])
def test_msclap_gives_mtebs_vectors(version, tmp_path, monkeypatch):
    msclap = needs("msclap", "msclap")
    import transformers as hf

    text = tmp_path / ("gpt2" if version == "2023" else "bert-base-uncased")
    if version == "2023":
        hf.GPT2Model(hf.GPT2Config(vocab_size=257, n_layer=1, n_inner=37)).save_pretrained(text)
        words = hf.GPT2Tokenizer(
            *bpe_files(text, [*byte_vocabulary(), "<|endoftext|>"]), model_max_length=1024
        )
    else:
        hf.BertModel(hf.BertConfig(vocab_size=12, num_hidden_layers=1)).save_pretrained(text)
        (text / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\na\ndog\nrain\nla\n!\n")
        words = hf.BertTokenizer(text / "vocab.txt", model_max_length=256)
    words.save_pretrained(text)
    weights = tmp_path / f"CLAP_weights_{version}.pth"
    torch.save({"model": {}}, weights)
    spec = local(f"msclap-{version}", tmp_path, checkpoint=tmp_path, text_checkpoint=text)
    with pytest.raises(EarmarkError, match="would be random"):
        ours(Encoder(spec), CLIP)
    torch.save(
        {"model": msclap.CLAP(weights, version).clap.state_dict()}, weights
    )  # The package lets it pass.
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *args, **options: weights)
    assert_matches(spec, wrapper(f"microsoft/msclap-{version}", model_name=f"msclap-{version}"))


def test_muq_gives_mtebs_vectors(tmp_path):
    muq = needs("muq", "muq")
    import transformers as hf
    from tokenizers import Tokenizer, models, pre_tokenizers

    audio, text, both = tmp_path / "muq-audio", tmp_path / "xlm-roberta", tmp_path / "mulan"
    conformer = hf.Wav2Vec2ConformerConfig(
        **TINY, position_embeddings_type="rotary", num_conv_pos_embeddings=4, attn_implementation="eager"
    )
    stat = {"melspec_2048_mean": 6.0, "melspec_2048_std": 18.0}
    music = muq.MuQConfig(
        conv_dim=4, encoder_dim=32, encoder_depth=1, stat=stat, w2v2_config=conformer.to_dict()
    )
    muq.MuQ(music).save_pretrained(audio)
    hf.XLMRobertaModel(hf.XLMRobertaConfig(vocab_size=8, **TINY)).save_pretrained(text)
    words = Tokenizer(models.WordLevel({"<unk>": 0, "<pad>": 1, "dog": 2, "rain": 3, "la": 4}, "<unk>"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    hf.PreTrainedTokenizerFast(
        tokenizer_object=words, pad_token="<pad>", model_max_length=256, model_input_names=["input_ids"]
    ).save_pretrained(text)
    config = {
        "mulan": {"sr": 24000, "clip_secs": 10, "dim_latent": 16},
        "audio_model": {"name": str(audio), "model_dim": 32, "use_layer_idx": -1},
        "text_model": {"name": str(text), "model_dim": 32},
        "audio_transformer": {"dim": 32, "tf_depth": 1, "heads": 2},
        "text_transformer": {"dim": 32, "tf_depth": 1, "heads": 2},
    }
    muq.MuQMuLan(config).save_pretrained(both, config=config)
    spec = local("MuQ-MuLan-large", tmp_path, checkpoint=both, audio_checkpoint=audio, text_checkpoint=text)
    # mteb fails on 20 ms, and its texts change with the padding of their batch.
    reference = wrapper("OpenMuQ/MuQ-MuLan-large", model_name=str(both))
    assert_matches(spec, reference, (0.025, *SECONDS[1:]), batch_size=1)
    assert ours(Encoder(spec), sounds(24000, [0.02])).shape == (1, 16)


def test_local_weights_are_used_and_key_the_cache(yamnet, tmp_path):
    spec = local("yamnet", tmp_path, weights="mine.pth")
    torch.save(yamnet, tmp_path / "mine.pth")
    caching = Caching(tmp_path / "cache", "run")
    vectors = ours(Encoder(spec, caching), CLIP)
    assert 0.99 < cosines(vectors, ours(Encoder(spec, precision="bfloat16"), CLIP)) < 1
    torch.save({name: 2 * weight for name, weight in yamnet.items()}, tmp_path / "mine.pth")
    assert (ours(Encoder(spec, caching), CLIP) != vectors).any()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda weights: {f"module.{k}": v for k, v in weights.items()}, "layer1.* would be random"),
        (lambda weights: {k: v for k, v in weights.items() if "running" not in k}, "running_mean.* random"),
        (lambda weights: {**weights, "classifier.bias": torch.zeros(3)}, "weights of another model"),
        (lambda weights: "not weights", "Cannot read"),
    ],
)
def test_weights_that_do_not_fit_are_refused(spoil, message, yamnet, tmp_path):
    torch.save(spoil(yamnet), tmp_path / "mine.pth")
    with pytest.raises(EarmarkError, match=message):
        ours(Encoder(local("yamnet", tmp_path, weights="mine.pth")), CLIP)


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


def test_a_release_is_downloaded_once_or_explained(yamnet, closed_port, tmp_path, monkeypatch):
    url = "earmark.encoders.adapters.audioset.ckpt_url"
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    spec = local("yamnet", tmp_path)
    monkeypatch.setattr(url, f"{closed_port}/yamnet.pth")
    with pytest.raises(UnreachableError, match=r"Cannot download .*yamnet\.pth.*`weights:`"):
        ours(Encoder(spec), CLIP)
    torch.save(yamnet, tmp_path / "yamnet.pth")
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        Thread(target=server.handle_request, daemon=True).start()
        monkeypatch.setattr(url, f"http://127.0.0.1:{server.server_port}/yamnet.pth")
        vectors = ours(Encoder(spec), CLIP)
    assert (ours(Encoder(spec), CLIP) == vectors).all()


def test_without_the_hub_a_checkpoint_comes_from_the_cache(cnn14, closed_port, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", closed_port)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
    spec = local("cnn14-esc50", tmp_path, checkpoint="someone/cnn14")
    with pytest.raises(UnreachableError, match=r"Hugging Face Hub|HF_HUB_OFFLINE"):
        ours(Encoder(spec), CLIP)
    snapshots = tmp_path / "cache" / "models--someone--cnn14" / "snapshots"
    snapshots.mkdir(parents=True)
    (snapshots / spec.revision).symlink_to(cnn14)
    assert ours(Encoder(spec), CLIP).shape == (1, 16)


def test_they_run_through_pytest_beside_a_users_own_model(cnn14, yamnet, shop):
    """SpeechBrain fills sys.modules with lazy entries, which must not upset the model that runs next."""
    torch.save(yamnet, shop.path / "yamnet.pth")
    local("yamnet", shop.path / "models", weights="../yamnet.pth")
    local("cnn14-esc50", shop.path / "models", checkpoint=cnn14)
    shop.task("Tones", "protocol: {repeats: 1}")
    shop.run(select="Tones and (cnn14 or mine or yamnet)").assert_outcomes(passed=3)
    assert shop.result(model="yamnet")["metric"] == shop.result(model="cnn14-esc50")["metric"] == "accuracy"
