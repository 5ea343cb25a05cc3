# Runs a CMake project's tests under the checker, and shows the findings in pull requests.
# Copy it to .github/workflows/, and replace OWNER below.
name: Check kernels
on: [push, pull_request]
permissions:
  contents: read
  security-events: write
jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      # OWNER is the GitHub account that has your copy of cuda4cpu-debug, as in the address you cloned
      # it from. To pin a version, put a tag or a commit in place of `main`.
      - uses: OWNER/cuda4cpu-debug@main
        id: cuda4cpu
      - name: Build
        env:
          CMAKE_TOOLCHAIN_FILE: ${{ steps.cuda4cpu.outputs.toolchain-file }}
        run: |
          cmake -B build -DCUDA4CPU_CHECK=ON
          cmake --build build --parallel
      - name: Test
        run: cuda4cpu-check --sarif findings.sarif ctest -- --test-dir build --output-on-failure
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && hashFiles('findings.sarif') != '' }}
        with:
          sarif_file: findings.sarif
