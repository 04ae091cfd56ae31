"""A gate runs the model: on a warm cache, a ruined encoder fails wherever its behaviour comes from."""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from tests.support.workshop import write

GATE = "--earmark-baseline=results/baseline"
ENCODER = """
import functools, json, urllib.request
from pathlib import Path

import torch
from safetensors.torch import load_file

from features import bands

HERE = Path(__file__).parent
{top}

class Encoder:
    def __init__(self, **args):
        self.args = args

    def embed_audio(self, clips):
        x = torch.stack([bands(clip) for clip in clips])
        return {vectors}


def build(device, **args):
    return Encoder(**args)
"""


def encoder(shop, vectors, top="", yaml=""):
    write(shop.path / "bands.py", ENCODER.format(top=top, vectors=vectors))
    shop.model("mine", yaml)


def onnx_with_external_data(shop, request):
    if sys.version_info >= (3, 15):
        pytest.skip("ONNX Runtime has no wheel for Python 3.15")
    import onnx

    helper = onnx.helper
    x, y = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None, 16]) for name in "xy")
    weights = onnx.numpy_helper.from_array(np.eye(16, dtype=np.float32), "w")
    graph = helper.make_graph([helper.make_node("MatMul", ["x", "w"], ["y"])], "g", [x], [y], [weights])
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    onnx.save(model, "model.onnx", save_as_external_data=True, location="model.onnx.data", size_threshold=0)
    top = "import onnxruntime\nSESSION = onnxruntime.InferenceSession('model.onnx')"
    encoder(shop, "SESSION.run(None, {'x': x.numpy()})[0]", top)
    return lambda: (shop.path / "model.onnx.data").write_bytes(bytes(16 * 16 * 4))


def frozen_torchscript(shop, request):
    if not hasattr(torch.jit, "freeze"):
        pytest.skip("this torch no longer freezes TorchScript")

    def export(scale):
        layer = torch.nn.Linear(16, 16, bias=False).eval()
        layer.weight.data = torch.eye(16) * scale
        (shop.path / "export").mkdir(exist_ok=True)
        torch.jit.freeze(torch.jit.script(layer)).save(shop.path / "export/encoder.pt")

    export(1)
    encoder(shop, "MODEL(x)", "MODEL = torch.jit.load(HERE / 'export' / 'encoder.pt')")
    return lambda: export(0)


def config_that_a_test_reads_first(shop, request):
    write(shop.path / "config.json", "1")
    write(
        shop.path / "settings.py",
        "import functools\n@functools.cache\ndef gain(): return float(open('config.json').read())",
    )
    write(shop.path / "test_settings.py", "import settings\nGAIN = settings.gain()")
    encoder(shop, "x * settings.gain()", "import settings")
    return lambda: write(shop.path / "config.json", "0")


def installed_package(shop, request):
    site = request.getfixturevalue("tmp_path") / "site-packages"
    write(site / "my_encoders-1.0.dist-info/METADATA", "Name: my-encoders\nVersion: 1.0")
    write(site / "my_encoders/__init__.py", "GAIN = 1")
    shop.pytester.syspathinsert(site)
    encoder(shop, "x * my_encoders.GAIN", "import my_encoders")
    return lambda: write(site / "my_encoders/__init__.py", "GAIN = 0.0")


def save_weights(file, scale):
    file.parent.mkdir(exist_ok=True)
    save_file({"w": torch.eye(16) * scale}, file)


def folder_in_args_read_at_the_first_call(shop, request):
    save_weights(shop.path / "run/model.safetensors", 1)
    encoder(
        shop, "x @ load_file(self.args['folder'] + '/model.safetensors')['w']", yaml="args: {folder: ../run}"
    )
    return lambda: save_weights(shop.path / "run/model.safetensors", 0)


def newest_file_of_a_glob(shop, request):
    save_weights(shop.path / "run/step-1.safetensors", 1)
    encoder(shop, "x @ load_file(max(HERE.glob('run/step-*')))['w']")
    return lambda: save_weights(shop.path / "run/step-2.safetensors", 0)


def embedding_server(shop, request):
    noise = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            rows = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(noise[0].normal(size=(1, 16)).tolist() if noise else rows).encode())

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    request.addfinalizer(server.server_close)
    request.addfinalizer(server.shutdown)
    ask = f"urllib.request.urlopen('http://127.0.0.1:{server.server_port}', json.dumps(x.tolist()).encode())"
    encoder(shop, f"torch.tensor(json.load({ask}))")
    return lambda: noise.append(np.random.default_rng(0))


@pytest.mark.filterwarnings("ignore:.*torch.jit")  # Deprecated, and still what many users ship.
@pytest.mark.parametrize(
    "layout",
    [
        onnx_with_external_data,
        frozen_torchscript,
        config_that_a_test_reads_first,
        installed_package,
        folder_in_args_read_at_the_first_call,
        newest_file_of_a_glob,
        embedding_server,
    ],
)
def test_a_ruined_model_fails_and_the_same_one_unchanged_passes(shop, layout, request):
    ruin = layout(shop, request)
    shop.run().assert_outcomes(passed=1)  # Only a run without a baseline fills the lasting cache.
    shop.run("--earmark-record").assert_outcomes(passed=1)
    shop.run(GATE, select=None).assert_outcomes(passed=1)
    ruin()
    result = shop.run(GATE, select=None)
    assert result.ret == pytest.ExitCode.TESTS_FAILED
    result.stdout.fnmatch_lines(["Regression: accuracy fell by*", "Vectors: 30 new, 0 reused*"])
    shop.run()
    assert shop.result()["score"] < 0.7


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_own_code_is_encoded_once_a_run_and_checkpoints_stay_cached(shop, private_cache, workers):
    shop.task("TonesGrouped", kind="clustering")
    shop.run("--earmark-record", select="Tones and (mine or logmel)").assert_outcomes(passed=4)
    assert shop.heard() == 30
    shop.run(GATE, workers, select=None).stdout.fnmatch_lines(["Vectors: 30 new, 60 reused*", "*4 passed*"])
    assert shop.heard() == 30 and not list(private_cache.glob("runs/*"))


@pytest.mark.parametrize(
    "ending",
    [
        "os.kill(os.getpid(), signal.SIGSEGV)",
        "os.kill(os.getpid(), signal.SIGINT)",
        "ctypes.CDLL(None).exit(0)",
        "os._exit(0)",
    ],
)
def test_a_run_that_dies_fails_and_leaves_no_older_result_to_compare(shop, ending, capsys):
    from earmark.commands.main import main

    shop.task("TonesGrouped", kind="clustering")
    shop.run("--earmark-record").assert_outcomes(passed=2)
    shop.pytester.makeconftest(f"import ctypes, os, signal\ndef pytest_runtest_call(): {ending}")
    done = subprocess.run([sys.executable, "-m", "pytest", GATE], capture_output=True, text=True)
    assert done.returncode != 0
    assert "exit" not in ending or "Some code ended the process. 2 items did not run" in done.stderr
    assert main(["compare", "results/baseline", "results/latest"]) == main(["report"]) == 2
    assert capsys.readouterr().err.count("Marked stale, since their items failed or did not finish: 2") == 2


def test_a_worker_that_ends_in_any_way_fails_its_item(shop):
    shop.pytester.makeconftest("import ctypes\ndef pytest_runtest_call(): ctypes.CDLL(None)._exit(0)")
    assert shop.run("-n1").ret == pytest.ExitCode.TESTS_FAILED


def test_an_interrupted_run_without_a_baseline_hides_only_the_item_that_it_began(shop):
    from earmark.results.store import Store

    shop.task("TonesGrouped", kind="clustering")
    shop.run()
    shop.pytester.makeconftest("import pytest\ndef pytest_runtest_call(): pytest.skip('not today')")
    shop.run().assert_outcomes(skipped=2)
    shop.pytester.makeconftest("import pytest\ndef pytest_runtest_call(): pytest.exit('enough')")
    shop.run()
    assert [result.task for result in Store(shop.path / "results/latest").load()] == ["TonesGrouped"]
