# Each week, keeps one pull request open with the newest pins for dev. Set INSTALLER, put the JSON of a pull
# secret into the repository's secret PULL_SECRET, and allow Actions to create pull requests in its settings.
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
  CLUSTER: dev
  LEVEL: patch
  INSTALLER: git+https://git.example.com/operators-installer@main # wherever pip finds your copy of this project

jobs:
  update:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # to tell whether the branch has been merged
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install operators-installer
        run: pip install "$INSTALLER"
      - name: Save the registries' logins
        env:
          PULL_SECRET: ${{ secrets.PULL_SECRET }}
        run: mkdir -p ~/.config/containers && printenv PULL_SECRET > ~/.config/containers/auth.json

      - name: Raise the pins
        run: operators-installer update --cluster "$CLUSTER" --level "$LEVEL" -o markdown > "$RUNNER_TEMP/body.md"

      - name: Open or refresh the pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          if git diff --quiet; then exit 0; fi
          bot="github-actions[bot]@users.noreply.github.com"
          has_no_pull_request() { [ "$(gh pr list --head update-pins --json number --jq length)" = 0 ]; }
          tip=$(git ls-remote origin refs/heads/update-pins | cut -f1)

          # Our own branch is one commit. If a person has added to it or changed it, theirs is the last.
          if [ -n "$tip" ]; then
            git fetch origin refs/heads/update-pins
            if [ "$(git log -1 --format='%ae %ce' "$tip")" != "$bot $bot" ] && ! git merge-base --is-ancestor "$tip" HEAD; then
              if has_no_pull_request; then
                echo "::error::The branch update-pins has a person's commit, and no open pull request. Merge or delete it."
                exit 1
              fi
              echo "::warning::The pull request has a person's commit, so it is left as it is until it is merged."
              exit 0
            fi
          fi

          git switch --force-create update-pins
          git -c user.name="github-actions[bot]" -c user.email="$bot" commit --all --message "Raise the operators' pins"
          git push --force-with-lease="update-pins:$tip" origin update-pins
          if has_no_pull_request; then
            gh pr create --head update-pins --title "Raise the operators' pins" --body-file "$RUNNER_TEMP/body.md"
          else
            gh pr edit update-pins --body-file "$RUNNER_TEMP/body.md"
          fi
