# Copy to .github/workflows/earmark.yml. It fails a pull request that makes an encoder worse.
name: earmark

on:
  pull_request:
  push:
    branches: [main] # Fills the cache that pull requests start from.

permissions:
  contents: read

env:
  EARMARK_CACHE: ${{ github.workspace }}/.cache/earmark
  HF_HOME: ${{ github.workspace }}/.cache/huggingface

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          lfs: true
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
      # List earmark's git URL, at a commit, in requirements.txt.
      - run: pip install -r requirements.txt

      # Vectors are keyed by content, so any earlier cache is safe to start from.
      - uses: actions/cache/restore@v6
        with:
          path: .cache
          key: earmark-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: earmark-

      - name: Hold every item to its baseline
        run: pytest --earmark-baseline=results/baseline

      - name: Show the differences
        if: ${{ !cancelled() && hashFiles('results/latest/*/*.json') != '' }}
        run: earmark compare results/baseline results/latest --markdown >> "$GITHUB_STEP_SUMMARY"

      - name: Keep the cache small
        if: ${{ !cancelled() }}
        run: earmark cache prune --max-size 2
      - uses: actions/cache/save@v6
        if: ${{ !cancelled() }}
        with:
          path: .cache
          key: earmark-${{ github.run_id }}-${{ github.run_attempt }}
