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

      - name: Ask the assistant
        run: factmorph run suite.jsonl -o runs/new

      - name: Gate
        run: |
          status=0
          factmorph gate runs/new --baseline baseline.json --markdown gate.md || status=$?
          if [ -f gate.md ]; then cat gate.md >> "$GITHUB_STEP_SUMMARY"; fi
          exit "$status"
