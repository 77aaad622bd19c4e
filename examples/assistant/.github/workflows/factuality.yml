name: Factuality

on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install -r requirements.txt

      - name: Check that the suite still fits the spreadsheet
        run: factmorph verify suite.jsonl

      - name: Test the assistant
        run: factmorph test

      - name: Summary
        if: ${{ !cancelled() }}
        run: if [ -f runs/test/gate.md ]; then cat runs/test/gate.md >> "$GITHUB_STEP_SUMMARY"; fi
