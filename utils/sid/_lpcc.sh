# shellcheck shell=bash
features lpcc lpcc
