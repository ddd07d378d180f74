"""PyTorch's tensors, autograd and compiler, on the CPU and on a GPU if there is one."""

import numpy as np
import pixfuse as pf
import pytest

A = np.arange(48 * 64 * 3, dtype=np.float32).reshape(48, 64, 3)
equal = np.testing.assert_array_equal
double = pf.fuse(lambda a: a * 2)


def test_torch_shares_strided_tensors(torch, device):
    tensor = torch.tensor(A, device=device)[1:, ::2]
    back = torch.from_dlpack(pf.asimage(tensor))
    assert (back.data_ptr(), back.stride()) == (tensor.data_ptr(), tensor.stride())
    equal(torch.from_dlpack(double(tensor)).cpu(), A[1:, ::2] * 2)
    equal(pf.asimage(tensor.permute(2, 0, 1), layout="chw").max(), A[1:, ::2].max((0, 1)))
    equal(torch.from_dlpack(pf.asimage(A[::-1])), A[::-1])


def test_torch_receives_a_planar_batch(torch, device):
    batch = torch.zeros((2, 3, 48, 64), dtype=torch.float16, device=device)
    mean = torch.tensor([1.0, 2.0, 3.0])
    prepare = pf.fuse(lambda a: ((a - mean) / 4).cast(torch.float16))
    prepare(torch.tensor(A, device=device), out=batch[1], layout="chw")
    equal(batch[1].cpu(), ((A - [1, 2, 3]) / 4).astype(np.float16).transpose(2, 0, 1))
    assert not batch[0].any()


def test_torch_boxes_are_drawn_in_place(torch, device):
    frame = torch.zeros((8, 8), dtype=torch.uint8, device=device)
    for boxes in torch.tensor([[1, 1, 2, 3]], dtype=torch.int32, device=device), [[5, 5, 1, 1]]:
        pf.draw_rects(frame, boxes, 1, out=frame)
    pf.draw_rects(frame, torch.zeros((0, 4), dtype=torch.int32, device=device), 1, out=frame)
    assert int(frame.sum()) == 7


@pytest.mark.parametrize("dtype", ["float32", "float64", "int64"])
def test_torch_boxes_are_cut_out(torch, device, dtype):
    frame = torch.tensor(A, device=device)
    rows = [[4, 2, 12, 8, 1, 0], [30, 20, 38, 26, 1, 0], [56, 42, 64, 48, 1, 0]]
    detections = torch.tensor(rows, dtype=getattr(torch, dtype), device=device)
    expected = np.stack([A[top:bottom, left:right] for left, top, right, bottom, *_ in rows])
    for count in 3, 1, 2:
        view = detections[:count, :4]
        for boxes in view, view.contiguous(), view.cpu():
            crops = pf.crop_resize(frame, boxes, 8, 6, "xyxy", layout="chw")
            equal(torch.from_dlpack(crops).cpu(), expected[:count].transpose(0, 3, 1, 2))
    for boxes in detections[:, :4], detections[:0, :4]:
        drawn = pf.draw_rects(frame, boxes, 0, format="xyxy")
        equal(drawn, pf.draw_rects(A, boxes.tolist(), 0, format="xyxy"))


def test_torch_surfaces_become_a_models_input(torch, device):
    @pf.fuse
    def prepare(y, uv):
        return (pf.from_nv12(y, uv, "bt709", "limited").letterbox(16, 16) / 255).cast(pf.f16)

    def planes(surfaces):
        return surfaces[:, :12, :20, None], surfaces[:, 16:22, :20].reshape(32, 6, 10, 2)

    surfaces = np.random.default_rng(0).integers(0, 256, (32, 24, 64), np.uint8)
    batch = torch.zeros((32, 3, 16, 16), dtype=torch.float16, device=device)
    prepare(*planes(torch.tensor(surfaces, device=device)), out=batch, layout="chw")
    equal(batch.cpu(), prepare(*planes(surfaces), layout="chw"))


def test_torch_receives_a_stack(torch, device):
    prepare = pf.fuse(lambda frames: pf.stack([part.letterbox(16, 16, 0) for part in frames]))
    frames = [A[: 48 - 4 * (i % 3), i:] for i in range(6)]
    batch = torch.zeros((6, 3, 16, 16), device=device)
    prepare([torch.tensor(frame, device=device) for frame in frames], out=batch, layout="chw")
    equal(batch.cpu(), prepare(frames, layout="chw"))


@pytest.mark.parametrize("wrap", [lambda tensor: tensor, pf.asimage])
@pytest.mark.parametrize("add", [pf.add, pf.fuse(lambda a, b: a + b)])
def test_autograd_notices_a_write(torch, device, add, wrap):
    weight = torch.ones((2, 2), device=device, requires_grad=True)
    buffer = torch.full((2, 2), 2.0, device=device)
    out, loss = wrap(buffer), (weight * buffer).sum()
    add(buffer, 100)
    loss.backward(retain_graph=True)
    add(torch.zeros_like(buffer), 100, out=out)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with torch.inference_mode():
        assert float(add(buffer, 1, out=torch.empty_like(buffer)).max()) == 101


def test_a_tensor_counts_as_it_was_when_it_was_used(torch, device):
    buffer, boxes = torch.zeros((4, 8), device=device), torch.ones((1, 4), device=device)

    def job(total):
        for k in 1, 2, 3:
            buffer[:] = boxes[0, 0] = k
            total = pf.draw_rects(pf.add(total, buffer), boxes, 0)
        return total

    start = torch.zeros_like(buffer)
    assert float(pf.fuse(job)(start).max()) == 6
    equal(pf.fuse(job)(start), job(start))


def test_an_image_keeps_the_memory_that_a_tensor_gives_up(torch, device):
    tensor = torch.ones((300, 300), device=device)
    image = pf.asimage(tensor)
    tensor.data = torch.zeros(1, device=device)
    others = [torch.full((300, 300), 7.0, device=device) for _ in range(4)]
    equal(image, 1)
    del others


@pytest.mark.filterwarnings("ignore:Dynamo does not know how to trace")
@pytest.mark.parametrize(
    "step",
    [
        lambda x: pf.mul(x, 2),
        lambda x: pf.asimage(x) * 2,
        lambda x: double(x),
        lambda x: double(x, out=x.clone()),
        lambda x: pf.mul(x, 2, out=x.clone()),
        lambda x: pf.evaluate("a * 2", a=x),
        lambda x: pf.fuse(lambda a: a + x)(x),
        lambda x: x * float(pf.max(x * 0 + 2, pool="all")),
    ],
)
def test_torch_compile(torch, device, step):
    def model(x):
        return torch.from_dlpack(step(x + 1)) - 1

    torch.compiler.reset()
    compiled = torch.compile(model, backend="aot_eager")
    for array in A, A + 5, A[:7]:
        equal(compiled(torch.tensor(array, device=device)).cpu(), (array + 1) * 2 - 1)


@pytest.mark.parametrize("writeable", [True, False])
def test_torch_never_takes_an_image_for_a_row_of_floats(torch, writeable):
    array = np.ones((8, 8), np.uint8)
    array.flags.writeable = writeable
    try:
        tensor = torch.asarray(pf.asimage(array))
    except RuntimeError:
        return
    assert (tensor.shape, tensor.dtype) == ((8, 8), torch.uint8)


def test_a_dtype_equals_that_of_torch(torch):
    assert pf.f16 == torch.float16 and pf.f16 != torch.bfloat16


def test_bf16_goes_both_ways(torch, device):
    tensor = torch.linspace(-3, 1e30, 2 * 7 * 4 * 5, device=device).view(2, 7, 4, 5).bfloat16()
    image = pf.asimage(tensor, "chw")
    back = torch.from_dlpack(image)
    assert image.dtype == tensor.dtype == back.dtype
    assert (back.data_ptr(), back.shape) == (tensor.data_ptr(), tensor.shape)
    assert torch.equal(torch.from_dlpack((image / 3).astype(torch.bfloat16)), tensor / 3)
    assert torch.equal(torch.from_dlpack(image[1, ::2].argmax(0)), tensor[1, ::2].argmax(0).int())


def test_torch_mistakes(torch):
    with pytest.raises(TypeError, match="float16"):
        pf.asimage(torch.zeros((2, 2), dtype=torch.complex64))
    with pytest.raises((BufferError, RuntimeError), match="detach"):
        pf.asimage(torch.zeros((2, 2), requires_grad=True))
