# What the pipeline reads, trains and scores. Every key is described in hanvec's docs/configuration.md.
corpus:                # your own text is private (redacted, never quoted) unless you add `public: true`
  source: starter      # starter (a demonstration size) | zhwiki | a URL | a file or folder
  date: null           # which zhwiki dump, as 20261101 (DVC cannot read 2026-11-01); null pins the newest
  max_articles: null
  extra: {}            # more sources mixed in, by name: {manuals: {source: manuals/, repeat: 3}}. Keep the braces.

convert: {engine: zhconv, locale: zh-hans}
segment: {engine: rjieba, hmm: true, dictionary: null}
filter: {keep: chinese}

benchmarks: [builtin, builtin-sentences, builtin-retrieval]   # or public, public-sentences, or your own files
objective: null        # the sets that rank models and decide promotions; null is the mean of the word sets

models:                # add an entry, get a trained, scored, tracked model
  skipgram: {algorithm: skipgram, size: 200, window: 5, min_count: 5}
  cbow: {algorithm: cbow, size: 200, window: 5, min_count: 5}
  glove: {algorithm: glove, size: 200, window: 5, min_count: 5, x_max: 100, alpha: 0.75}
  baseline: {algorithm: skipgram, engine: gensim, size: 200, window: 5, min_count: 5, epochs: 5}
  best: {algorithm: skipgram, size: 200, window: 5, min_count: 5, sample: 0.00005, characters: 0.9}

refresh:               # the unattended run: python -m flows serve
  cron: "0 3 * * *"    # when to look for new input
  model: null          # the model to register; null is `best`, or else the first
  models: []           # other entries that a refresh retrains; null is all of them
  promote: auto        # auto | manual
  keep_versions: 3     # older versions' files are deleted, but never the champion's
