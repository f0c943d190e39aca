# The pipeline. `check` writes data/inputs/STAGE.json for each stage: digests of what DVC cannot watch by
# itself, namely the code that the stage imports, the user's files, and keys that params.yaml may leave out.
vars:
- corpus: {extra: {}}

stages:
  check:
    cmd:
    # With the environment not activated there may be no `python`; tasks/__init__.py then says what to do.
    - python -c "" || python3 -c "import tasks"
    - python -m tasks.check
    always_changed: true
    outs: [data/inputs]

  download:
    cmd: python -m tasks.download
    deps: [data/inputs/download.json]
    params: [corpus.source, corpus.date, corpus.max_articles]
    outs: [data/raw]

  extract:
    cmd: python -m tasks.extract
    deps: [data/inputs/extract.json, data/raw]
    params: [corpus.max_articles]
    outs: [data/extracted]

  convert:
    cmd: python -m tasks.convert
    deps: [data/inputs/convert.json, data/extracted]
    params: [convert]
    outs: [data/converted]

  segment:
    cmd: python -m tasks.segment
    deps: [data/inputs/segment.json, data/converted]
    params: [convert, segment]
    outs: [data/segmented]

  filter:
    cmd: python -m tasks.filter
    deps: [data/inputs/filter.json, data/segmented]
    params: [convert, segment, filter]
    outs: [data/tokens/main]

  extra:
    foreach: ${corpus.extra}
    do:
      cmd: python -m tasks.extra ${key}
      deps: ["data/inputs/extra/${key}.json"]
      params: [convert, segment, filter]
      outs: ["data/tokens/${key}"]

  encode:
    cmd: python -m tasks.encode
    deps: [data/inputs/encode.json, data/tokens]
    params: [convert, segment, filter]
    outs: [data/encoded]

  benchmarks:
    cmd: python -m tasks.benchmarks
    deps: [data/inputs/benchmarks.json]
    params: [benchmarks]
    outs: [data/benchmarks]

  train:
    foreach: ${models}
    do:
      cmd: python -m tasks.train ${key}
      deps: ["data/inputs/train/${key}.json", data/encoded]
      params: ["models.${key}"]
      outs: ["models/${key}"]
      plots:
      - metrics/loss/${key}.csv: {cache: false, x: epoch, y: loss}

  evaluate:
    foreach: ${models}
    do:
      cmd: python -m tasks.evaluate ${key}
      deps: [data/inputs/evaluate.json, data/benchmarks, "models/${key}"]
      outs: ["data/scores/${key}"]
      metrics:
      - metrics/${key}.json: {cache: false}

  report:
    cmd: python -m tasks.report
    deps: [data/inputs/report.json, data/encoded, data/scores, models]
    params: [models]
    outs: [reports]
    plots:
    - metrics/leaderboard.csv:
        {cache: false, template: bar_horizontal_sorted, x: mean score, y: model, title: Mean score}

  track:
    cmd: python -m tasks.track
    deps: [reports]
    always_changed: true
