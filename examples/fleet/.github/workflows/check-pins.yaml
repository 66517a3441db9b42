# Says on each pull request what a sync would do in every cluster, and fails if one would be refused.
# Set INSTALLER, and put the JSON of a pull secret into the repository's secret PULL_SECRET.
name: check-pins

on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: check-pins-${{ github.ref }}
  cancel-in-progress: true

env:
  INSTALLER: git+https://git.example.com/operators-installer@main # wherever pip finds your copy of this project

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # for the values of the base branch
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install operators-installer
        run: pip install "$INSTALLER"
      - name: Save the registries' logins
        env:
          PULL_SECRET: ${{ secrets.PULL_SECRET }}
        run: mkdir -p ~/.config/containers && printenv PULL_SECRET > ~/.config/containers/auth.json

      - name: Plan, and comment
        env:
          GH_TOKEN: ${{ github.token }}
          BASE: ${{ github.base_ref }}
          PULL_REQUEST: ${{ github.event.number }}
        run: |
          code=0
          operators-installer plan --from-ref "origin/$BASE" -o markdown > "$RUNNER_TEMP/plan.md" || code=$?
          if [ -s "$RUNNER_TEMP/plan.md" ]; then
            # GitHub takes no longer comment.
            head -c 65000 "$RUNNER_TEMP/plan.md" | gh pr comment "$PULL_REQUEST" --edit-last --create-if-none --body-file -
          fi
          [ "$code" = 0 ] || [ "$code" = 2 ]
