// A host program for the CUDA runtime, in C, to be linked with the real libcudart.
#include <cuda_runtime_api.h>

int main(void) {
    double sent = 7, received = 0;
    void *memory;
    cudaStream_t stream;
    if (cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) ||
        cudaMalloc(&memory, sizeof sent) ||
        cudaMemcpy(memory, &sent, sizeof sent, cudaMemcpyHostToDevice) ||
        cudaMemcpyAsync(&received, memory, sizeof sent, cudaMemcpyDefault, stream))
        return 1;
    if (received == sent)
        return 2;
    if (cudaStreamSynchronize(stream) || received != sent)
        return 3;
    return cudaStreamDestroy(stream) || cudaFree(memory) ? 4 : 0;
}
