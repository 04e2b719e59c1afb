#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image in which every submission is graded.
set -euo pipefail

cd /autograder/source
umask 022
chmod +x micromamba run_autograder
export PATH=$PWD:$PATH MAMBA_ROOT_PREFIX=/tmp/mamba

apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
  ca-certificates g++ make tzdata >/dev/null

tar --extract --file warpbook.tar.gz
warpbook/common/make/install-nvcc /opt/cuda "$(<cuda-version)"
# Two jobs, because a container may see many more cores than it has memory for.
make -C warpbook install-autograder JOBS=2 NVCC=/opt/cuda/bin/nvcc PREFIX=/usr/local \
  LABS="$(xargs <labs)"
rm -rf warpbook "$MAMBA_ROOT_PREFIX"
