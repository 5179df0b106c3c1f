from pathlib import Path
from typing import Annotated

from typer import Option

from opinex.cli.terminal import say


def attention(
    model: Annotated[str, Option(metavar="DIR", help="A com-mrc model folder.")],
    text: Annotated[str, Option(help="One sentence, best with several aspects.")],
    output: Annotated[Path, Option("-o", "--output", help="The .svg file to write.")],
    layer: Annotated[int | None, Option(min=1, help="Counted from 1.  [default: the last]")] = None,
    head: Annotated[int | None, Option(min=1, help="Counted from 1.  [default: the mean of all]")] = None,
) -> None:
    """Draw a COM-MRC model's attention with and without the other aspects masked."""
    from opinex.experiments import draw_attention

    draw_attention(model, text, output, layer=layer, head=head)
    say(f"Wrote {output}.")
