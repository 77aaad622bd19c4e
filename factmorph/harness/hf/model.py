"""The `hf:` model. It imports torch and loads its weights only when it must."""

from collections.abc import Iterator
from functools import cached_property
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from factmorph.errors import BrokenRun, FactmorphError
from factmorph.harness.checkpoints import cause
from factmorph.harness.local import Draw, LocalModel
from factmorph.settings.asking import ModelOptions

if TYPE_CHECKING:
    from factmorph.harness.hf.decoder import Decoder
    from factmorph.harness.hf.hardware import Hardware

_SORTING_WINDOW = 1024


class HuggingFaceModel(LocalModel):
    def __init__(self, name: str, options: ModelOptions) -> None:
        super().__init__("hf", name, options)
        # A call takes many batches' worth of requests, so that each batch has similar lengths.
        self.batch_size = max(_SORTING_WINDOW, options.batch_size or 0)

    @cached_property
    def hardware(self) -> "Hardware":
        from factmorph.harness.hf.hardware import choose_hardware

        return choose_hardware(self.options.device, self.options.dtype)

    @cached_property
    def network(self) -> Any:
        """The transformers model itself, for whatever needs more than text and logprobs."""
        from factmorph.harness.hf.loading import load_network

        network = load_network(self.checkpoint, self.config, self.hardware, len(self.tokenizer))
        self.note(f"The model ran on {self.hardware.device} in {self.hardware.dtype}.")
        return network

    @cached_property
    def _decoder(self) -> "Decoder":
        from factmorph.harness.hf.decoder import Decoder

        return Decoder(self.network, self.tokenizer.end_id, self.extend, self.options.batch_size)

    def context_length(self) -> int | None:
        length = getattr(self.config.get_text_config(), "max_position_embeddings", None)
        return length if length and length > 0 else None

    def generate(self, draws: list[Draw]) -> Iterator[Draw]:
        try:
            yield from self._decoder.generate(draws)
        except FactmorphError:
            raise
        except Exception as error:  # An architecture that we have never met can raise anything.
            raise BrokenRun(
                f"{self.info.spec} failed while generating ({cause(error)}). Try a smaller "
                "--batch-size or a newer transformers, or ask it through a server."
            ) from error

    def cache_identity(self) -> Any:
        versions = [version(package) for package in ("torch", "transformers")]
        return [super().cache_identity(), self.hardware.kind, self.hardware.dtype, versions]

    def close(self) -> None:
        vars(self).pop("_decoder", None)
        if vars(self).pop("network", None) is not None:
            self.hardware.release_memory()
