"""Dimensionality reduction from scaled features to the map."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from phasewatch.extras import require_extra
from phasewatch.model.parts import Floats, Network
from phasewatch.progress import ProgressCallback
from phasewatch.training.clustering import MAX_FIT_PARTICLE_COUNT
from phasewatch.training.coordinates import FOLD_WIDTH, Scaling, compute_principal_axes
from phasewatch.training.lpp import GridSearch, fit_lpp
from phasewatch.training.mnf import fit_mnf
from phasewatch.training.networks import compute_activations, fit_regressor
from phasewatch.training.sampling import Sample
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.training import MAX_DIMS, Training

_EXPLAINED_VARIANCE = 0.9
# With fewer dimensions, phase overlap depends on the seed. An autoencoder uses some for within-phase variance.
_MIN_DIMS = {"pca": 3, "umap": 3, "mnf": 4, "autoencoder": 5}
_UMAP_HIDDEN_WIDTHS = (48, 48)


@dataclass(frozen=True)
class Reduction:
    embedding: Floats  # of the training particles
    network: Network  # the map as a function of the scaled features
    transform: Callable[[Floats], Floats] | None = None  # umap-learn's, which the network approximates
    search: GridSearch | None = None
    matrices: dict[str, Floats] = field(default_factory=dict)  # of a linear map, by stage title


def fit_reducer(sample: Sample, scaling: Scaling, settings: Training, progress: ProgressCallback) -> Reduction:
    """Fit `settings.reducer` to the scaled features of `sample.training`."""
    scaled, columns = scaling.apply(sample.training.features), scaling.columns
    if settings.reducer == "none":
        selection = np.eye(len(columns))[:, [columns.index(name) for name in settings.columns]]
        return _compose_linear_map(scaled, {"Selected columns": selection})
    singular_values, axes = compute_principal_axes(scaled)
    if (settings.dims or 0) > (rank := len(singular_values)):
        raise InputError(f"--dims {settings.dims} is more than the {rank} in which the features vary")
    if settings.reducer in ("lpp", "ts-lpp"):
        stages, search = fit_lpp(scaled[:MAX_FIT_PARTICLE_COUNT], settings, progress)
        titles = ("First stage", "Second stage") if len(stages) > 1 else ("Mapping",)
        return _compose_linear_map(scaled, dict(zip(titles, stages, strict=True)), search)
    if settings.reducer == "mnf":
        directions, signal_count = fit_mnf(sample, scaling, scaled)
        dims = settings.dims or min(max(_MIN_DIMS["mnf"], signal_count), rank)
        return _compose_linear_map(scaled, {"Mapping": directions[:, :dims]})
    variances = np.cumsum(singular_values**2)
    variance_dims = int(np.searchsorted(variances, _EXPLAINED_VARIANCE * variances[-1])) + 1
    dims = settings.dims or min(max(_MIN_DIMS[str(settings.reducer)], variance_dims), rank, MAX_DIMS)
    if settings.reducer == "pca":
        return _compose_linear_map(scaled, {"Principal axes": axes[:, :dims]})
    axes = axes[:, : max(FOLD_WIDTH, dims)]  # a nonlinear map may use only those that a folded model computes
    principal, transform = scaled @ axes, None
    if settings.reducer == "autoencoder":
        require_extra("torch", "torch", "the autoencoder")
        from phasewatch.training.autoencoder import fit_encoder

        network = fit_encoder(principal, dims, settings.seed, progress)
        embedding = compute_activations(network, principal)[-1]
    else:
        progress("UMAP (compiled on first use)", 0, None)
        from phasewatch.training.manifold import fit_umap

        embedding, transform = fit_umap(scaled, principal, dims, settings.seed)
        network = fit_regressor(principal, embedding, _UMAP_HIDDEN_WIDTHS, settings.seed)
    return Reduction(embedding, network.with_input_transform(axes, np.zeros(axes.shape[1])), transform)


def _compose_linear_map(scaled: Floats, stages: dict[str, Floats], search: GridSearch | None = None) -> Reduction:
    matrix = np.linalg.multi_dot([np.eye(scaled.shape[1]), *stages.values()])
    if search is not None:  # the scale of LPP coordinates is arbitrary and very small
        matrix = matrix / (scaled @ matrix).std()
    network = Network(((matrix, np.zeros(matrix.shape[1])),))
    return Reduction(scaled @ matrix, network, search=search, matrices=stages)
