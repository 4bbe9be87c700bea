#!/usr/bin/env bats
# The Python package, and PyTorch on the stand-in for torch_npu. The cases are in tests/python.
load common

export PYTHONDONTWRITEBYTECODE=1
TESTS=$ROOT/tests/python

with_pytorch() {
    not_under_sanitizers "this would only compile against PyTorch again"
    local python=${TORCH_PYTHON:-$BUILD/pytorch/bin/python3}
    [[ -n ${TORCH_PYTHON:-} || -x $python ]] ||
        skip "set TORCH_PYTHON to a Python that has PyTorch, or run scripts/test.sh"
    PATH=$(dirname "$(command -v "$python")"):$PATH
}

@test "an operator is called on arrays" {
    PYTHONPATH=$ROOT/bench/python python3 "$TESTS/test_load.py" Arrays
}

@test "pip installs the package from a checkout and from a git URL, without torch_npu" {
    not_under_sanitizers "no C runs"
    mkdir -p checkout/{bench,scripts}
    cp -r "$ROOT"/{Makefile,pyproject.toml} checkout
    cp -r "$ROOT/bench/python" checkout/bench
    cp "$ROOT/scripts/build_wheel.py" checkout/scripts
    git -C checkout init -q
    git -C checkout add .
    git -C checkout -c user.name=test -c user.email=test@example.com commit -qm test
    for source in "$ROOT" "git+file://$PWD/checkout"; do
        rm -rf site
        python3 -m pip install -q --no-index --no-cache-dir --target site "$source"
        PYTHONPATH=site python3 -c 'import tilebench; tilebench.load'
        [[ -f site/tilebench/py.typed && ! -e site/torch_npu ]]
        [[ -d site/$(tilebench --version | tr ' ' -).dist-info ]]
    done
}

@test "the example in the docs runs under exec, which records its launch" {
    tilebench new ascendc Blend
    # shellcheck disable=SC2016  # the backticks are Markdown's
    sed -n '/^```python$/,/^```$/{/^```$/q;/^```/d;p}' "$ROOT/docs/python.md" >example.py
    tilebench exec -o run.jsonl -- python3 example.py
    jq -se 'any(.calls == 1 and .estimate_us > 0)' run.jsonl
}

@test "PyTorch's operators run on the npu device" {
    with_pytorch
    tilebench exec -- python3 "$TESTS/test_device.py"
    tilebench exec -- python3 "$TESTS/test_load.py" Tensors
    PYTHONPATH=$ROOT/bench/python run -1 env -u ASCEND_HOME_PATH python3 -c 'import torch_npu'
    [[ $output == *"run the command under 'tilebench exec'"* ]]
}

@test "extensions build and run, and a fault fails one test" {
    with_pytorch
    cp "$TESTS"/extension/* .
    tilebench cxx --torch -shared -O0 direct.cpp -o direct.so
    tilebench exec -- python3 setup.py -q build_ext --inplace
    under_exec=(tilebench exec --ascendc "$ROOT/tests/e2e/fixtures/ascendc/Several" --)
    "${under_exec[@]}" python3 "$TESTS/test_extensions.py" Sound
    run -1 "${under_exec[@]}" python3 "$TESTS/test_extensions.py" Faulty
    echo "$output"
    [[ $output == *$'Ran 4 tests'*$'\nOK\n'* ]]
}
