name: Release

on:
  push:
    tags: ["v[0-9]*", "[0-9]*"]

permissions:
  contents: read

concurrency: release-${{ github.ref }}

jobs:
  names:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    outputs:
      version: ${{ steps.names.outputs.version }}
      owner: ${{ steps.names.outputs.owner }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Check the tag against the version
        id: names
        # Registries take only lower case, and an owner's name may have capitals.
        run: |
          version=$(PYTHONPATH=scripts python3 -m maintenance.version of-tag "$GITHUB_REF_NAME")
          PYTHONPATH=scripts python3 -m maintenance.version notes > /dev/null # before anything is published
          {
            echo "version=$version"
            echo "owner=${GITHUB_REPOSITORY_OWNER,,}"
          } >> "$GITHUB_OUTPUT"

  test:
    needs: names
    uses: ./.github/workflows/test.yaml

  image:
    needs: [names, test]
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
      packages: write
      id-token: write # to sign with the workflow's identity
    outputs:
      digest: ${{ steps.push.outputs.digest }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: docker/setup-qemu-action@v4
      - uses: docker/setup-buildx-action@v4
      - uses: docker/login-action@v4
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - uses: docker/build-push-action@v7
        id: push
        with:
          context: .
          file: image/Containerfile
          # Not ppc64le: PyYAML has no wheel for it.
          platforms: linux/amd64,linux/arm64,linux/s390x
          push: true
          tags: ghcr.io/${{ needs.names.outputs.owner }}/operators-installer:${{ needs.names.outputs.version }}
          labels: |
            org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
            org.opencontainers.image.revision=${{ github.sha }}
            org.opencontainers.image.version=${{ needs.names.outputs.version }}
      - uses: anchore/sbom-action@v0
        with:
          image: ghcr.io/${{ needs.names.outputs.owner }}/operators-installer@${{ steps.push.outputs.digest }}
          registry-username: ${{ github.actor }}
          registry-password: ${{ github.token }}
          format: spdx-json
          output-file: image.spdx.json
          upload-artifact: false
          upload-release-assets: false
      - uses: sigstore/cosign-installer@v3
      - name: Sign the image, and attach its SBOM
        env:
          IMAGE: ghcr.io/${{ needs.names.outputs.owner }}/operators-installer@${{ steps.push.outputs.digest }}
        run: |
          cosign sign --yes --recursive "$IMAGE"
          cosign attest --yes --type spdxjson --predicate image.spdx.json "$IMAGE"
      - uses: actions/upload-artifact@v7
        with:
          name: sbom
          path: image.spdx.json
          if-no-files-found: error

  chart:
    needs: [names, image]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
      packages: write
      id-token: write # to sign with the workflow's identity
    env:
      OWNER: ${{ needs.names.outputs.owner }}
      VERSION: ${{ needs.names.outputs.version }}
      DIGEST: ${{ needs.image.outputs.digest }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Package the chart and the wheel
        run: make package IMAGE="ghcr.io/$OWNER/operators-installer:$VERSION@$DIGEST"
      - uses: actions/upload-artifact@v7
        with:
          name: dist
          path: dist/
          if-no-files-found: error
      - uses: sigstore/cosign-installer@v3
      - name: Push and sign the chart
        env:
          TOKEN: ${{ github.token }}
        run: |
          set -o pipefail
          helm=$(.venv/bin/python -m tests.cluster which helm)
          "$helm" registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          cosign login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          "$helm" push "dist/operators-installer-$VERSION.tgz" "oci://ghcr.io/$OWNER/charts" 2>&1 | tee pushed.txt
          cosign sign --yes "ghcr.io/$OWNER/charts/operators-installer@$(sed -n 's/^Digest: //p' pushed.txt)"

  release:
    needs: [names, chart]
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          pattern: "{dist,sbom}"
          path: assets
          merge-multiple: true
      - name: Make the release, with the changelog's text
        id: release
        env:
          GH_TOKEN: ${{ github.token }}
          VERSION: ${{ needs.names.outputs.version }}
        run: |
          PYTHONPATH=scripts python3 -m maintenance.version notes > "$RUNNER_TEMP/notes.md"
          flags=(--verify-tag --title "$VERSION" --notes-file "$RUNNER_TEMP/notes.md")
          if [[ $VERSION == *-* ]]; then flags+=(--prerelease); fi
          gh release create "$GITHUB_REF_NAME" "${flags[@]}" assets/*
