# A GitHub workflow that keeps one pull request open with the newest pins. Copy it to .github/workflows/,
# set the four values under `env`, and allow Actions to create pull requests in the repository's settings.
name: update-pins

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

concurrency: update-pins

env:
  VALUES: operators.yaml
  CATALOG: operatorhubio-catalog=quay.io/operatorhubio/catalog:latest # the CatalogSource's name, and its image
  LEVEL: patch
  INSTALLER: git+https://git.example.com/operators-installer@main # wherever pip finds your copy of this project

jobs:
  update:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      # For a catalog that needs a login, add `docker login` here: opm uses its credentials.
      - name: Install operators-installer and opm
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          pip install "$INSTALLER"
          gh release download --repo operator-framework/operator-registry --pattern linux-amd64-opm --dir "$RUNNER_TEMP"
          sudo install "$RUNNER_TEMP/linux-amd64-opm" /usr/local/bin/opm

      - name: Raise the pins
        run: operators-installer update -f "$VALUES" --catalog "$CATALOG" --level "$LEVEL" -o markdown > "$RUNNER_TEMP/body.md"

      - name: Open or refresh the pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          if git diff --quiet; then exit 0; fi
          git switch --force-create update-pins
          git -c user.name="github-actions[bot]" -c user.email="github-actions[bot]@users.noreply.github.com" \
            commit --all --message "Raise the operators' pins"
          git push --force origin update-pins
          if [ "$(gh pr list --head update-pins --json number --jq length)" = 0 ]; then
            gh pr create --head update-pins --title "Raise the operators' pins" --body-file "$RUNNER_TEMP/body.md"
          else
            gh pr edit update-pins --body-file "$RUNNER_TEMP/body.md"
          fi
