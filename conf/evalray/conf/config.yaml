defaults:
  - browser: virtual
  - cluster: embedded
  - recipe: probe
  - _self_

store: evalray-store
tasks: null
responses: null
tests: null
columns: {}

models: []
commands: {}
command_seconds: 1800
samples: 1
agent: null
judge: null
repairer: null
endpoints: {}
budget: null

workers: null
limit: null
seed: 0

assets:
  fetch_from_cdn: false
  offline: false
  private_packages: []
