"""Trains a small classifier on JPEG files, which lie in a folder for each class.

With a GPU, the loader's workers only decode, and each batch is augmented on the GPU. Without one,
the workers augment it too. The model sees the same bits either way.
"""

import argparse
import functools
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pixfuse as pf
import pixfuse.transforms as T
import torch
from torch import nn
from torch.utils.data import DataLoader

Sample = tuple[torch.Tensor, int, int]  # a photo of (3, H, W), its class and its index

AUGMENT = T.Compose(
    [
        T.RandomResizedCrop(224),
        T.RandomHorizontalFlip(),
        T.ColorJitter(0.4, 0.4, 0.4, 0.1),
        T.ToDtype(torch.float32, scale=True),
        T.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
    ],
    seed=7,
)
# A large JPEG decodes faster at a fraction of its size. From this size up, even the smallest crop,
# of 8% of the area at 3:4, has 224 pixels a side.
ENOUGH = 915, 915


class Photos:
    def __init__(self, folder: Path) -> None:
        self.paths = sorted(p for p in folder.glob("*/*") if p.suffix.lower() in (".jpg", ".jpeg"))
        self.classes = sorted({path.parent.name for path in self.paths})

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> Sample:
        path = self.paths[index]
        photo = pf.load(path, device="cpu", at_least=ENOUGH).rgb(layout="chw")
        return torch.from_dlpack(photo), self.classes.index(path.parent.name), index


def set_up_worker(_: int) -> None:
    pf.set_num_threads(1)  # the workers share the cores already


def collate_augmented(samples: list[Sample], epoch: int) -> tuple[torch.Tensor, torch.Tensor]:
    photos, labels, indices = zip(*samples, strict=True)
    return AUGMENT(photos, indices=indices, epoch=epoch), torch.tensor(labels)


def collate_packed(samples: list[Sample]) -> tuple[Any, ...]:
    """One tensor holds all the photos, so that they reach the GPU in one copy."""
    photos, labels, indices = zip(*samples, strict=True)
    pixels = torch.cat([photo.ravel() for photo in photos])
    return pixels, [photo.shape for photo in photos], torch.tensor(labels), indices


def batches(photos: Photos, epoch: int, args: argparse.Namespace) -> Iterator[Any]:
    """Augmented images and their labels, on the model's device."""
    in_workers = args.augment == "workers"
    loader = DataLoader(
        photos,
        args.batch_size,
        shuffle=True,
        generator=torch.Generator().manual_seed(epoch),
        num_workers=args.workers,
        worker_init_fn=set_up_worker,
        collate_fn=functools.partial(collate_augmented, epoch=epoch)
        if in_workers
        else collate_packed,
        pin_memory=args.device != "cpu",
    )
    for batch in loader:
        if in_workers:
            x, labels = batch
        else:
            pixels, shapes, labels, indices = batch
            parts = pixels.to(args.device, non_blocking=True).split(
                [c * h * w for c, h, w in shapes]
            )
            x = AUGMENT(list(map(torch.reshape, parts, shapes)), indices=indices, epoch=epoch)
        yield x.to(args.device), labels.to(args.device)


def make_model(classes: int) -> nn.Module:
    return nn.Sequential(
        *(nn.Conv2d(3, 16, 8, stride=8), nn.BatchNorm2d(16), nn.ReLU()),
        *(nn.Conv2d(16, 32, 3, stride=2), nn.BatchNorm2d(32), nn.ReLU()),
        *(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(32, classes)),
    )


def main() -> None:
    has_gpu = torch.cuda.is_available()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of CLASS/NAME.jpg")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--batch-size", type=int, default=64)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--device", default="cuda" if has_gpu else "cpu", help="of the model")
    parser.add_argument(
        "--augment", choices=["device", "workers"], default="device" if has_gpu else "workers"
    )
    args = parser.parse_args()
    photos = Photos(args.photos)
    if not photos:
        parser.error(f"{args.photos} has no CLASS/NAME.jpg")

    torch.manual_seed(0)
    model = make_model(len(photos.classes)).to(args.device)
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.01)
    for epoch in range(args.epochs):
        losses, checksum = [], None
        for x, labels in batches(photos, epoch, args):
            loss = nn.functional.cross_entropy(model(x), labels)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            losses.append(loss.detach())
            if checksum is None:
                checksum = zlib.crc32(x[0].cpu().numpy())
        mean = torch.stack(losses).mean()
        print(f"epoch {epoch}: loss {mean:.3f}, checksum of the first image {checksum:08x}")


if __name__ == "__main__":
    main()
