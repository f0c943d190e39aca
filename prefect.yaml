# The flows of `python -m flows serve`, for a work pool whose workers share this folder:
#   prefect work-pool create hanvec --type process && prefect deploy --all && prefect worker start --pool hanvec
name: hanvec

build:
- flows.serve.deployment_values: {id: params}

pull:
- prefect.deployments.steps.set_working_directory: {directory: "{{ params.workspace }}"}

definitions:
  shared: &shared
    work_pool: {name: hanvec}

deployments:
- <<: *shared
  name: "refresh{{ params.suffix }}"
  entrypoint: flows/refresh.py:refresh
  schedules:
  - {cron: "{{ params.cron }}", timezone: "{{ params.timezone }}"}
- <<: *shared
  name: "run{{ params.suffix }}"
  entrypoint: flows/pipeline.py:run
- <<: *shared
  name: "sweep{{ params.suffix }}"
  entrypoint: flows/sweep.py:sweep
