"""What the commands share: options in groups, and errors in one line."""

from collections.abc import Callable
from functools import partial
from typing import Any

import click
from click.core import ParameterSource

from .._spelling import NO_VALUE, spelled_by
from .flag_names import as_flag

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


class GroupedOption(click.Option):
    """Stands for a keyword of the library. If given, it joins the dict that the command gets under `group`.

    A default is only shown, never passed on, so the library's own applies.
    """

    def __init__(self, *args: Any, group: str, keyword: str | None = None, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.group = group
        self.keyword = keyword or str(self.name)


def option(*names: str, **settings: Any) -> Callable[[str], Decorator]:
    return lambda group: click.option(*names, cls=GroupedOption, group=group, show_default=True, **settings)


def option_group(name: str, *options: Callable[[str], Decorator]) -> Decorator:
    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        for each in reversed(options):
            function = each(name)(function)
        return function

    return decorate


class Command(click.Command):
    def invoke(self, ctx: click.Context) -> None:
        for each in self._grouped():
            given, value = ctx.params.setdefault(each.group, {}), ctx.params.pop(str(each.name))
            if ctx.get_parameter_source(str(each.name)) is ParameterSource.COMMANDLINE:
                given[each.keyword] = value
        speller = partial(as_flag, self._flags(ctx))
        try:
            with spelled_by(speller):
                super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            about = f"{error.filename}: " if error.filename and error.strerror else ""
            raise click.ClickException(_one_line(about + (error.strerror or str(error)))) from error
        except MemoryError as error:
            raise click.ClickException("out of memory; select fewer genes or samples") from error
        except ImportError as error:
            raise click.ClickException(_one_line(str(error))) from error
        except (ValueError, TypeError) as error:
            message = str(error)
            if name := getattr(error, "option", None):  # from the C++ core, whose message starts with that name
                message = speller(name, NO_VALUE) + message.removeprefix(name)
            raise click.ClickException(_one_line(message)) from error

    def _flags(self, ctx: click.Context) -> dict[str, click.Option]:
        """Return the flags by keyword: this command's own, and else those of the others, which advice may name."""
        program = ctx.find_root().command
        others = program.commands.values() if isinstance(program, click.Group) else ()
        flags: dict[str, click.Option] = {}
        for each in (each for command in (self, *others) for each in command.params):
            if isinstance(each, GroupedOption):
                flags.setdefault(each.keyword, each)
                flags.setdefault(f"{each.group}.{each.keyword}", each)
            elif isinstance(each, click.Option):
                flags.setdefault(str(each.name), each)
        return flags

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for each in self.get_params(ctx):
            if isinstance(each, click.Option) and (record := each.get_help_record(ctx)):
                group = each.group if isinstance(each, GroupedOption) else "options"
                title = "With --method msbe" if group == "msbe" else group.capitalize()
                sections.setdefault(title, []).append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records)

    def _grouped(self) -> list[GroupedOption]:
        return [each for each in self.params if isinstance(each, GroupedOption)]


class Program(click.Group):
    command_class = Command

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except click.UsageError as error:
            hint = f" See '{error.ctx.command_path} --help'." if error.ctx else ""
            raise click.UsageError(_one_line(error.format_message()) + hint) from error
        except KeyboardInterrupt:
            click.echo("\nInterrupted.", err=True)
            ctx.exit(130)


def _one_line(message: str) -> str:
    return " ".join(message.split("\n"))
