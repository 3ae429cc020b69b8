defaults: [probe]

_target_: evalray_brand.table.BrandRecipe
generate:
  _target_: evalray_brand.generator.BrandedGenerator
explore:
  colors:
    _target_: evalray_brand.explorer.ColorSurvey
judge:
  _target_: evalray_brand.judge.BrandJudge
