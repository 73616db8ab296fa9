#!/usr/bin/env bash
# The approval page in real Chromium, with writes proposed by the official MCP client.
# Set SCREENSHOTS to a folder to keep pictures of the page.
source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
suite=tests/interop/browser

command -v chromium >/dev/null || debian_packages chromium fonts-dejavu-core
python_env "$suite"
lint_python "$suite"

build_workspace
SUPPORT_DESK=$TARGET/debug/support-desk python -B -m pytest --quiet -p no:cacheprovider "$suite"
