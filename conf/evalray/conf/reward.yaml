# For evalray.rewards, which takes these as reward.KEY=VALUE.
weights:
  extraction: 5
  build: 5
  rendering: 15
  interaction: 25
  checks: 50
  visual: 20
attempt: true
deadline: 300
retries: 2
on_fault: raise
