-- A digest of all in a row of `tasks` that can change a score. Its labels cannot.
CREATE MACRO task_definition(task) AS md5(to_json((
    task.prompt, task.system_prompt, task.criteria, task.test_cases, task.prose_tests, task.checklist, task.has_interaction,
    task.install_command, task.start_command
)));
