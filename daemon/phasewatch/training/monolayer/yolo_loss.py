"""Speed up YOLO training with mixed precision and a batched mask loss."""

from typing import Any

import torch
from torch.nn import functional

from phasewatch.training.monolayer.fitting import wrap_autocast

_SAMPLED_ANCHORS = 32  # per image; an assembly has up to ten


def patch_trainer(trainer: Any) -> None:
    model = trainer.model.to(memory_format=torch.channels_last)
    model.predict = wrap_autocast(model.predict)
    model.criterion = model.init_criterion()
    model.criterion.calculate_segmentation_loss = compute_mask_loss


def compute_mask_loss(
    assigned: torch.Tensor,
    true_masks: torch.Tensor,
    true_index: torch.Tensor,
    true_boxes: torch.Tensor,
    _: torch.Tensor,
    prototypes: torch.Tensor,
    coefficients: torch.Tensor,
    image_size: torch.Tensor,
) -> torch.Tensor:
    """Compute the mask loss of ultralytics for all images at once, on a sample of each image's assigned anchors."""
    from ultralytics.utils.ops import crop_mask

    anchor = (assigned + torch.rand(assigned.shape, device=assigned.device)).topk(_SAMPLED_ANCHORS).indices
    selected = torch.arange(len(anchor), device=anchor.device)[:, None], anchor
    boxes = true_boxes[selected] / image_size.flip(0).repeat(2)
    logits = torch.einsum("iac,ichw->iahw", coefficients[selected], prototypes)
    expected = true_masks[:, None] == true_index[selected][..., None, None] + 1
    errors = functional.binary_cross_entropy_with_logits(logits, expected.float(), reduction="none")
    in_box = crop_mask(errors.flatten(0, 1), boxes.flatten(0, 1) * logits.shape[-1]).mean((1, 2)).view(anchor.shape)
    area = (boxes[..., 2:] - boxes[..., :2]).prod(-1).clamp(1e-9)
    sample_weight = assigned[selected] * (assigned.sum(1, keepdim=True) / _SAMPLED_ANCHORS).clamp(1)
    return (in_box / area * sample_weight).sum() / assigned.sum()
