/* ROCm keeps its libraries in lib/, and CUDA in lib64/. */
INPUT(../lib64/libamdhip64.so)
