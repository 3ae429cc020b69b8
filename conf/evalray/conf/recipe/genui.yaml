# @package _global_
recipe:
  _target_: evalray.recipes.genui.recipe.FormDialogue
  name: genui
  tool_agent: null
  coder: null
  queries: 5
  rounds: 1
  generate:
    _target_: evalray.recipes.genui.coder.Coder
  explore: {}
  user:
    _target_: evalray.recipes.genui.user.SimulatedUser
    sees_source: false
    agent:
      _target_: evalray.stages.explore.agent.Agent
      steps: 40
      screenshots: never
  reward:
    _target_: evalray.recipes.genui.ladder.Ladder
    rubric: null
    screenshot: true
  judge:
    _target_: evalray.recipes.genui.scoring.DatabaseMatch
    scale: genui

# The simulated user holds its browser while it waits for its model.
browser:
  per_worker: 8
