name: Set up pkgrun
description: Installs a released pkgrun, verified by its digest, and puts it on PATH.

inputs:
  version:
    description: The release, such as 0.2.0. The default is the version of the commit that `uses` names.
  sha256:
    description: The digest of the tarball for this runner. The default is the one in the release's SHA256SUMS.
  from:
    description: The URL of a directory with the release's files. The default is this action's GitHub release.

outputs:
  prefix:
    description: The directory that holds bin/pkgrun.
    value: ${{ steps.install.outputs.prefix }}

runs:
  using: composite
  steps:
    - id: install
      shell: sh
      env:
        PKGRUN_VERSION: ${{ inputs.version }}
        PKGRUN_SHA256: ${{ inputs.sha256 }}
        PKGRUN_FROM: ${{ inputs.from }}
        PKGRUN_REPOSITORY: ${{ github.action_repository || github.repository }}
      run: sh "$GITHUB_ACTION_PATH/tools/release/install.sh"
