"""`hf:NAME_OR_FOLDER[@REVISION]`: a Hugging Face model, run in this process."""

from factmorph.errors import require_extra
from factmorph.harness.model import Model, accept_only
from factmorph.settings.asking import ModelOptions


def open_model(name: str, options: ModelOptions) -> Model:
    accept_only(options, "hf", "thinking", "dtype", "device", "batch_size")
    require_extra("local", "torch", "transformers", "accelerate", needed_for="An hf: model")
    from factmorph.harness.hf.model import HuggingFaceModel

    return HuggingFaceModel(name, options)
