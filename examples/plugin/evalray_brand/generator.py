"""A generator that tells the model the brand's colours."""

from evalray.generating import Generator
from evalray.judging import Message, Task
from evalray.recipes import prompt
from evalray_brand.palette import palette_of


class BrandedGenerator(Generator):
    rule: str = prompt(__name__, "palette")  # a field is a setting: recipe.generate.rule=...

    def messages(self, task: Task) -> list[Message]:
        rule = self.rule.replace("{palette}", ", ".join(palette_of(task)))
        return super().messages(task.model_copy(update={"prompt": f"{task.prompt}\n\n{rule}"}))
