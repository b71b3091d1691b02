name: pdesk gate
description: Fail a change to your API docs that adds a fault or makes coding agents worse
branding:
  icon: book-open
  color: blue

inputs:
  scenario:
    description: The folder with scenario.yaml, from the workspace
    required: true
  base:
    description: The branch, tag or commit to compare with. By default the event says.
  agent:
    description: The agent that tries the touched tasks. Without one, only the free audit runs.
  model:
    description: The agent's model
  arm:
    description: The arm in which the tasks run
  budget:
    description: The most that one run may spend, such as $5 or 2m
  price:
    description: Dollars for a million tokens, where the transcript has no cost
  jobs:
    description: Attempts at once
  timeout:
    description: The agent's time limit
  env:
    description: Variables for the agent, one NAME or NAME=VALUE a line
  allow:
    description: More hosts that the agent may reach, one a line
  results:
    description: Folders of earlier results, one a line
  send:
    description: With false, the audit starts no test server
    default: "true"
  comment:
    description: With false, the result is only in the job's summary
    default: "true"
  label:
    description: Gives this use its own comment and cache, where one scenario is gated more than once
  token:
    description: Fetches the base and writes the comment. pdesk is not given it.
    default: ${{ github.token }}

outputs:
  verdict:
    description: pass, harm, unfinished or error
    value: ${{ steps.report.outputs.verdict }}
  exit-code:
    description: The exit code of the gate
    value: ${{ steps.report.outputs.exit-code }}
  report:
    description: The path of the whole report, in Markdown
    value: ${{ steps.report.outputs.report }}
  attempts:
    description: The folder of attempts, if an agent could run
    value: ${{ steps.prepare.outputs.attempts }}
  comment-url:
    description: The address of the comment, if one was written
    value: ${{ steps.report.outputs.comment-url }}

runs:
  using: composite
  steps:
    - name: Decide what this event may run
      id: prepare
      shell: bash
      run: exec bash "$GITHUB_ACTION_PATH/action/prepare.sh"
      env:
        INPUT_SCENARIO: ${{ inputs.scenario }}
        INPUT_LABEL: ${{ inputs.label }}
        INPUT_AGENT: ${{ inputs.agent }}
        INPUT_SEND: ${{ inputs.send }}
        INPUT_COMMENT: ${{ inputs.comment }}

    - name: Find the base
      id: base
      shell: bash
      run: exec bash "$GITHUB_ACTION_PATH/action/base.sh"
      env:
        WORK: ${{ steps.prepare.outputs.work }}
        INPUT_SCENARIO: ${{ inputs.scenario }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_TOKEN: ${{ inputs.token }}

    # These two contexts name this action only in `env`, and only before a step that uses another.
    - name: Install pdesk
      shell: bash
      run: exec bash "$GITHUB_ACTION_PATH/action/install.sh"
      env:
        WORK: ${{ steps.prepare.outputs.work }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}

    - name: Set up confinement and the agent
      if: steps.prepare.outputs.attempts != ''
      shell: bash
      run: exec bash "$GITHUB_ACTION_PATH/action/agent.sh"
      env:
        WORK: ${{ steps.prepare.outputs.work }}
        INPUT_AGENT: ${{ inputs.agent }}

    - name: Restore earlier attempts
      if: steps.prepare.outputs.attempts != ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.prepare.outputs.attempts }}
        key: ${{ steps.prepare.outputs.cache-key }}
        restore-keys: ${{ steps.prepare.outputs.cache-prefix }}

    - name: Run the gate
      id: gate
      shell: bash
      run: exec bash "$GITHUB_ACTION_PATH/action/gate.sh"
      env:
        WORK: ${{ steps.prepare.outputs.work }}
        TRUSTED: ${{ steps.prepare.outputs.trusted }}
        ATTEMPTS: ${{ steps.prepare.outputs.attempts }}
        BASE_COMMIT: ${{ steps.base.outputs.commit }}
        INPUT_SCENARIO: ${{ inputs.scenario }}
        INPUT_AGENT: ${{ inputs.agent }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_ARM: ${{ inputs.arm }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_PRICE: ${{ inputs.price }}
        INPUT_JOBS: ${{ inputs.jobs }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_ENV: ${{ inputs.env }}
        INPUT_ALLOW: ${{ inputs.allow }}
        INPUT_RESULTS: ${{ inputs.results }}
        INPUT_SEND: ${{ inputs.send }}

    # The step above succeeds whatever the verdict, so attempts that were paid for are kept.
    - name: Save the attempts
      if: steps.gate.outputs.save == 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.prepare.outputs.attempts }}
        key: ${{ steps.prepare.outputs.cache-key }}

    - name: Report
      id: report
      if: ${{ !cancelled() && steps.prepare.outputs.work != '' }}
      shell: bash
      run: exec bash "$GITHUB_ACTION_PATH/action/report.sh"
      env:
        WORK: ${{ steps.prepare.outputs.work }}
        TRUSTED: ${{ steps.prepare.outputs.trusted }}
        INPUT_SCENARIO: ${{ inputs.scenario }}
        INPUT_LABEL: ${{ inputs.label }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.token }}
