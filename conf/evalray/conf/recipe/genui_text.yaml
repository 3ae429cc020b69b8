_target_: evalray.recipes.genui.recipe.TextDialogue
name: genui_text
tool_agent: null
queries: 5
rounds: 10
generate:
  _target_: evalray.stages.generate.Generator
explore: {}
judge:
  _target_: evalray.recipes.genui.scoring.DatabaseMatch
  scale: genui_text
