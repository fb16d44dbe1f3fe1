name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: python:3.15-bookworm
      options: --privileged # bubblewrap needs to make namespaces
    steps:
      - uses: actions/checkout@v7
      - run: git config --global --add safe.directory '*'
      - run: bash .ci/run
  windows:
    runs-on: windows-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: python3 run.py pytest -n 2
        shell: powershell # version 5.1, which Windows comes with
  macos:
    runs-on: macos-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: python3 run.py pytest -n 2
  # Set Pages to deploy from GitHub Actions, and the repository variable PUBLISH_BOOK to true.
  book:
    if: github.event_name == 'push' && vars.PUBLISH_BOOK == 'true'
    needs: linux
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
      pages: write
      id-token: write
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: python3 run.py sphinx-build -W -c docs -d build/doctrees . build/book
      - uses: actions/upload-pages-artifact@v5
        with:
          path: build/book
      - id: deploy
        uses: actions/deploy-pages@v5
