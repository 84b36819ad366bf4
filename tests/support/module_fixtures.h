/* A PyTorch trace with Python frames that can be checked on paper. Times are microseconds. */
#pragma once

#include "support/torch_fixtures.h"

#define PYTHON(name, ts, dur) EVENT("python_function", name, 50, 1, ts, dur, "")
#define SEQUENCE(number, thread) "\"Sequence number\":" #number ",\"Fwd thread id\":" #thread
#define FORWARD(ts, number) EVENT("cpu_op", "aten::mm", 50, 1, ts, 10, SEQUENCE(number, 0))
#define BACKWARD(ts, number) \
    EVENT("cpu_op", "autograd::engine::evaluate_function: MmBackward0", 50, 2, ts, 10, SEQUENCE(number, 1))

/* One step of a Net with two Linears, whose backward pass is on thread 2. Its loss is in no module. */
static inline const char *write_model(const char *path)
{
    static const char *const events[] = {
        KERNEL("early", 7, 900, 1, 99),
        PYTHON("train.py(9): main", 1000, 900),
        PYTHON("nn.Module: Net_0", 1010, 100),
        PYTHON("net.py(20): forward", 1011, 98),
        PYTHON("nn.Module: Linear_0", 1020, 20),
        PYTHON("torch/nn/modules/linear.py(124): forward", 1021, 18),
        PYTHON("<built-in function linear>", 1022, 16),
        FORWARD(1025, 7) LAUNCH(1, 1026, 1) KERNEL("sgemm", 7, 1030, 10, 1),
        PYTHON("nn.Module: Linear_1", 1050, 20),
        FORWARD(1055, 8) LAUNCH(1, 1056, 2) KERNEL("sgemm", 7, 1060, 20, 2),
        LAUNCH(1, 1080, 3) KERNEL("relu", 7, 1090, 4, 3),
        LAUNCH(1, 1120, 4) KERNEL("loss", 7, 1130, 2, 4),
        BACKWARD(1200, 8) LAUNCH(2, 1201, 5) KERNEL("sgemm", 7, 1210, 200, 5),
        BACKWARD(1220, 7) LAUNCH(2, 1221, 6) KERNEL("sgemm", 7, 1410, 100, 6),
        EVENT("cpu_op", "torch::autograd::AccumulateGrad", 50, 2, 1240, 10, ""),
        LAUNCH(2, 1241, 7) KERNEL("ncclKernel_AllReduce", 20, 1500, 50, 7),
        ANNOTATION("Optimizer.step#SGD.step", 1600, 50),
        LAUNCH(1, 1610, 8) KERNEL("sgd", 7, 1620, 8, 8),
    };
    struct text all = {0};
    for (size_t i = 0; i < COUNT_OF(events); i++)
        text_add(&all, events[i]);
    return write_trace(path, kept(text_take(&all)), "");
}

#define MODEL write_model("model.json")
