name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    container:
      image: debian:12
      options: --init # reaps the processes that the tests of stopping a simulator leave
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run
