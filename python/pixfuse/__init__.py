"""Image arithmetic, statistics, filters, resizing and drawing, in one pass on a CPU or a GPU.

import pixfuse as pf

@pf.fuse
def error(raw, truth):
    return ((raw / 1000).keep(0.3, 8) - truth).stats()

error(pf.load("frame.png"), pf.load("truth.exr")).mean
"""

from . import _methods
from . import dataset as dataset
from ._batches import batch as batch
from ._calls import Device as Device
from ._calls import asimage as asimage
from ._calls import devices as devices
from ._calls import evaluate as evaluate
from ._core import BadFileError as BadFileError
from ._core import Batch as Batch
from ._core import DeviceError as DeviceError
from ._core import Image as Image
from ._core import Traced as Traced
from ._core import Value as Value
from ._core import __version__ as __version__
from ._core import get_num_threads as get_num_threads
from ._core import release_memory as release_memory
from ._core import set_num_threads as set_num_threads
from ._core import synchronize as synchronize
from ._dtypes import DType as DType
from ._files import load as load
from ._files import save as save
from ._fused import Fused as Fused
from ._fused import fuse as fuse
from ._operations import *  # noqa: F403
from ._results import Statistic as Statistic
from ._results import Stats as Stats
from ._viewer import close as close
from ._viewer import show as show
from ._viewer import visualize as visualize
from ._viewer import wait as wait

u8, u16, u32 = DType.u8, DType.u16, DType.u32
i8, i16, i32, i64 = DType.i8, DType.i16, DType.i32, DType.i64
f16, bf16, f32, f64 = DType.f16, DType.bf16, DType.f32, DType.f64

_methods.add_methods()
set_num_threads(0)  # which reports a bad PIXFUSE_THREADS
