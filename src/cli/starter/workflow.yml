# Tests the scenes on each push and pull request.
#
# restep is in no public package archive, so this job needs your own build of it. In restep's source, on Debian 12,
# `./dev package` makes a .deb. Either commit that here as tools/restep.deb, or host it and put its address in the
# repository variable RESTEP_DEB_URL.
name: restep
on: [push, pull_request]

permissions:
  contents: read

jobs:
  scenes:
    # Goldens are bit-exact within one architecture. Use a runner like the machines that record them.
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v4

      - name: Install restep
        env:
          RESTEP_DEB_URL: ${{ vars.RESTEP_DEB_URL }}
        run: |
          if [ -z "$RESTEP_DEB_URL" ] && [ ! -f tools/restep.deb ]; then
            echo "::error::Commit restep's package as tools/restep.deb, or set the variable RESTEP_DEB_URL."
            exit 1
          fi
          apt-get update
          if [ -n "$RESTEP_DEB_URL" ]; then
            apt-get install -y ca-certificates curl
            curl --fail --location --create-dirs --output tools/restep.deb "$RESTEP_DEB_URL"
          fi
          apt-get install -y ./tools/restep.deb

      - name: Test the scenes
        run: |
          restep test --markdown "$GITHUB_STEP_SUMMARY" --html restep-report --actual restep-report/actual

      # If the change was meant, download this and run `restep accept --from actual`.
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: restep-report
          path: restep-report
          if-no-files-found: ignore
