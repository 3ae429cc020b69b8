defaults:
  - recipe: probe
  - browser: virtual
  - _self_

store: evalray-store
tasks: null
responses: null
columns: {}

models: []
samples: 1
agent: null
judge: null
repairer: null
endpoints: {}

workers: null
limit: null
seed: 0

assets:
  fetch_from_cdn: false
  offline: false
