from pathlib import Path
from typing import Annotated

from typer import Option

from opinex.bundle import Bundle, model_folder
from opinex.cli.terminal import printable, say
from opinex.errors import OpinexError, needing
from opinex.io.output import check_output, write_text


def attention(
    model: Annotated[str, Option(metavar="DIR", help="A com-mrc model folder.")],
    text: Annotated[str, Option(help="One sentence, best with several aspects.")],
    output: Annotated[Path, Option("-o", "--output", help="The .svg file to write.")],
    layer: Annotated[int | None, Option(min=1, help="Counted from 1.  [default: the last]")] = None,
    head: Annotated[int | None, Option(min=1, help="Counted from 1.  [default: the mean of all]")] = None,
) -> None:
    """Draw a COM-MRC model's attention with and without the other aspects masked."""
    if output.suffix.lower() != ".svg":
        raise OpinexError(f"The picture is an SVG file, and {output} is not named as one. End the name in .svg.")
    check_output(output)
    bundle = Bundle.open(model_folder(model))
    with needing("train", "opinex attention"):
        from opinex.templating import environment
        from opinex.training.attention import attention_figure

    figure = attention_figure(bundle, printable(text), layer, head)
    write_text(output, [environment("opinex.experiments").get_template("attention.svg").render(figure=figure)])
    say(f"Wrote {output}.")
