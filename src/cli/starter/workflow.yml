# Tests the scenes on each push and pull request.
#
# Say where restep comes from, in one of these repository variables (Settings > Secrets and variables > Actions):
#   RESTEP_ARCHIVE_URL  the address of an archive that `./dev package` made
#   RESTEP_GIT_URL      restep's source, which is built once and cached; RESTEP_GIT_REF pins a tag, branch or commit
name: restep
on: [push, pull_request]

permissions:
  contents: read

jobs:
  scenes:
    # x86 and Arm share goldens, if each has its archive of restep from the same Debian release.
    runs-on: ubuntu-latest
    container: debian:12
    env:
      ARCHIVE_URL: ${{ vars.RESTEP_ARCHIVE_URL }}
      GIT_URL: ${{ vars.RESTEP_GIT_URL }}
      GIT_REF: ${{ vars.RESTEP_GIT_REF }}
    steps:
      # Without Git, the checkout would fetch neither submodules nor LFS files.
      - name: Install Git
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates curl git git-lfs

      - uses: actions/checkout@v7
        with:
          submodules: recursive
          lfs: true

      - name: Choose restep's version
        id: restep
        run: |
          if [ -n "$ARCHIVE_URL" ]; then exit 0; fi
          if [ -z "$GIT_URL" ]; then
            echo "::error::Set the repository variable RESTEP_ARCHIVE_URL or RESTEP_GIT_URL."
            exit 1
          fi
          git init -q /tmp/restep-source
          git -C /tmp/restep-source fetch -q --depth 1 -- "$GIT_URL" "${GIT_REF:-HEAD}"
          git -C /tmp/restep-source checkout -q FETCH_HEAD
          echo "commit=$(git -C /tmp/restep-source rev-parse HEAD)" >>"$GITHUB_OUTPUT"

      - uses: actions/cache/restore@v6
        id: cache
        if: steps.restep.outputs.commit
        with:
          path: /tmp/restep.tar.gz
          key: restep-${{ runner.arch }}-${{ steps.restep.outputs.commit }}

      - name: Install restep
        run: |
          if [ -n "$ARCHIVE_URL" ]; then
            curl --fail --silent --show-error --location --output /tmp/restep.tar.gz --url "$ARCHIVE_URL"
          elif [ ! -f /tmp/restep.tar.gz ]; then
            /tmp/restep-source/dev package
            cp /tmp/restep-source/build/restep-*.tar.gz /tmp/restep.tar.gz
          fi
          mkdir -p /opt/restep
          tar -xzf /tmp/restep.tar.gz -C /opt/restep --strip-components 1
          echo /opt/restep/bin >>"$GITHUB_PATH"

      # Saved before the tests, so that a failing scene doesn't cost the next run a build.
      - uses: actions/cache/save@v6
        if: steps.restep.outputs.commit && steps.cache.outputs.cache-hit != 'true'
        with:
          path: /tmp/restep.tar.gz
          key: ${{ steps.cache.outputs.cache-primary-key }}

      - name: Test the scenes
        run: |
          restep test --markdown "$GITHUB_STEP_SUMMARY" --html restep-report --actual restep-report/actual

      # For the reviewer. A changed golden is no failure, so exit 1 is let through.
      - name: Explain the changed goldens
        if: github.event_name == 'pull_request' && !cancelled()
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          git fetch --quiet --depth 1 origin "$BASE"
          restep diff --against "$BASE" --markdown "$GITHUB_STEP_SUMMARY" || [ $? = 1 ]

      # If the change was meant, download this and run `restep accept --from actual`.
      - uses: actions/upload-artifact@v7
        if: failure()
        with:
          name: restep-report
          path: restep-report
          if-no-files-found: ignore
