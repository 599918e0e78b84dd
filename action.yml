name: polycert check
description: Check polycert certificates, and annotate each claim that is not verified
inputs:
  path:
    description: Certificates, or folders of them, one to a line
    default: .
  expect:
    description: Your own goal file, or a folder of them, whose claims must all be verified
    default: ""
  shard:
    description: I/N, to check every Nth file starting from the Ith
    default: ""
  jobs:
    description: Files to check at once
    default: "2"
  junit:
    description: A file to write a JUnit report to
    default: ""
  options:
    description: More flags for polycert-check, such as --max-seconds 600
    default: ""
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    # With update-environment off, the caller's later steps keep their own Python. But then
    # setup-python leaves out LD_LIBRARY_PATH, which its Linux builds may need to find libpython.
    # -I keeps Python from importing files of the repository that is being checked.
    - shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        scripts=bin; if [ "$RUNNER_OS" = Windows ]; then scripts=Scripts; fi
        "$PYTHON" -I -m venv "$RUNNER_TEMP/polycert"
        "$RUNNER_TEMP/polycert/$scripts/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
    # Inputs arrive as variables, so that no file name is read as shell code.
    - shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PATHS: ${{ inputs.path }}
        EXPECT: ${{ inputs.expect }}
        SHARD: ${{ inputs.shard }}
        JOBS: ${{ inputs.jobs }}
        JUNIT: ${{ inputs.junit }}
        OPTIONS: ${{ inputs.options }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        scripts=bin; if [ "$RUNNER_OS" = Windows ]; then scripts=Scripts; fi
        set -f
        paths=()
        while IFS= read -r line; do
          if [ -n "$line" ]; then paths+=("$line"); fi
        done <<< "$PATHS"
        "$RUNNER_TEMP/polycert/$scripts/polycert-check" --github --jobs "$JOBS" $OPTIONS \
          ${EXPECT:+--expect "$EXPECT"} ${SHARD:+--shard "$SHARD"} ${JUNIT:+--junit "$JUNIT"} \
          -- "${paths[@]}"
