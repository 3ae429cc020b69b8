defaults:
  - virtual
  - _self_

clock: real
per_worker: 4
