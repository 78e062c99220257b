# Fails a change that makes a model's answers worse. See docs/ci.md.
name: Model quality
on: [pull_request]
permissions:
  contents: read
jobs:
  bakeoff:
    runs-on: ubuntu-latest
    env:
      OLLAMA_MODELS: ${{ github.workspace }}/.models
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/cache@v4
        with:
          path: .models
          key: models-llama3.2-1b
      # Give the path or URL of your copy of bakeoff.
      - run: pip install ./bakeoff
      - run: >-
          bakeoff run llama3.2:1b --suite evals/tickets.csv --no-judge --yes
          --fail-under 80 --baseline evals/baseline.json
      - if: ${{ !cancelled() }}
        run: |
          bakeoff export last --format md -o - >> "$GITHUB_STEP_SUMMARY"
          bakeoff export last -o junit.xml
          bakeoff export last -o report.html
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: bakeoff
          path: |
            junit.xml
            report.html
