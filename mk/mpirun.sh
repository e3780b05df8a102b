#!/bin/sh
# Open MPI's launcher for the tests and benchmarks: on one machine, through shared memory and
# loopback alone, with more ranks than cores if need be, and also as root.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_plm=isolated OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
export OMPI_MCA_hwloc_base_binding_policy=none
exec mpirun --oversubscribe "$@"
