//! The inside of an action: variables, commands and their operands.

use permatrix_functions::needs_helm_4_3;
use permatrix_value::{Helm, Str};

use super::ast::{Command, Operand, Pipeline, Position, Variable};
use super::callee::Callee;
use super::lexer::{Kind, Token};
use super::parser::{Few, Parsed, Parser, exact};
use super::{SyntaxError, literal};

impl Parser<'_> {
    /// Parses up to and including the `closing` token.
    pub fn pipeline(&mut self, place: &str, closing: Kind) -> Parsed<Pipeline> {
        let at = self.peek().at();
        let (names, assigns) = self.targets(place)?;
        // The names pass the parser from here on, but get their slots only after the commands.
        self.scope.variables.extend(names.iter().map(|name| (name.clone(), None)));
        let mut commands = Few::<Command>::new();
        while self.peek().kind != closing {
            let command = self.command(place)?;
            let is_constant = matches!(
                command.head,
                Operand::Bool(_)
                    | Operand::Dot
                    | Operand::Nil
                    | Operand::Number(_)
                    | Operand::Str(_)
            );
            if is_constant && !commands.is_empty() {
                return Err(SyntaxError::new(
                    command.at,
                    "a pipe leads into something that is not a function",
                ));
            }
            commands.push(command);
            if self.peek().kind == Kind::Pipe {
                self.advance();
            } else if self.peek().kind != closing {
                return Err(self.unexpected(self.peek(), place));
            }
        }
        self.advance();
        if commands.is_empty() {
            return Err(SyntaxError::new(at, format!("missing value for {place}")));
        }
        let targets = names
            .into_iter()
            .map(|name| if assigns { self.resolve(name) } else { self.declare(name) });
        Ok(Pipeline { targets: targets.collect(), assigns, commands: exact(commands), at })
    }

    fn targets(&mut self, place: &str) -> Parsed<(Vec<Str>, bool)> {
        let kinds = [0, 1, 2, 3].map(|distance| self.peek_at(distance).kind);
        let count = match kinds {
            [Kind::Variable, Kind::Declare | Kind::Assign, ..] => 1,
            [Kind::Variable, Kind::Comma, Kind::Variable, Kind::Declare | Kind::Assign]
                if place == "range" =>
            {
                2
            }
            [Kind::Variable, Kind::Comma, ..] => {
                return Err(SyntaxError::new(
                    self.peek().at(),
                    format!("too many declarations in {place}"),
                ));
            }
            _ => return Ok((Vec::new(), false)),
        };
        let names = (0..count).map(|_| {
            let name = self.advance();
            self.advance();
            self.source.slice(name.span)
        });
        Ok((names.collect(), kinds[2 * count - 1] == Kind::Assign))
    }

    fn declare(&mut self, name: Str) -> Variable {
        let slot = self.scope.slots;
        self.scope.slots += 1;
        self.scope.variables.push((name, Some(slot)));
        Variable::Slot(slot)
    }

    fn resolve(&self, name: Str) -> Variable {
        let slot = self
            .scope
            .variables
            .iter()
            .rev()
            .find_map(|(known, slot)| slot.filter(|_| *known == name));
        slot.map_or(Variable::Undefined(name), Variable::Slot)
    }

    fn command(&mut self, place: &str) -> Parsed<Command> {
        let at = self.peek().at();
        let head = self.operand(place)?;
        let mut arguments = Few::new();
        while !matches!(self.peek().kind, Kind::Pipe | Kind::Close | Kind::RightParen) {
            if !self.peek().spaced {
                return Err(self.unexpected(self.peek(), "operand"));
            }
            arguments.push(self.operand("operand")?);
        }
        Ok(Command { head, arguments: exact(arguments), at })
    }

    fn operand(&mut self, place: &str) -> Parsed<Operand> {
        let token = self.advance();
        let term = self.term(&token, place)?;
        let field = |parser: &Self, token: &Token| {
            parser.source.slice(token.span.start + 1..token.span.end)
        };
        let mut names = Few::new();
        if token.kind == Kind::Field {
            names.push(field(self, &token));
        }
        while self.peek().kind == Kind::Field && !self.peek().spaced {
            let takes_fields =
                matches!(term, Operand::Variable(_) | Operand::Function(_) | Operand::Pipeline(_));
            if !takes_fields && names.is_empty() {
                return Err(self.unexpected(self.peek(), "operand"));
            }
            let next = self.advance();
            names.push(field(self, &next));
        }
        Ok(if names.is_empty() {
            term
        } else {
            Operand::Fields { of: Box::new(term), names: exact(names), at: token.at() }
        })
    }

    fn callee(&self, name: &str, at: Position) -> Parsed<Callee> {
        Callee::named(name, self.helm).ok_or_else(|| {
            let newer = match Callee::named(name, Helm::V4) {
                Some(_) if needs_helm_4_3(name) => " in Helm 3; it needs Helm 4.3",
                Some(_) => " in Helm 3; it needs Helm 4",
                None => "",
            };
            SyntaxError::new(at, format!("function {name:?} not defined{newer}"))
        })
    }

    fn term(&mut self, token: &Token, place: &str) -> Parsed<Operand> {
        let bytes = self.bytes(token);
        let text = || String::from_utf8_lossy(bytes);
        let error = |message: String| SyntaxError::new(token.at(), message);
        Ok(match token.kind {
            Kind::Dot | Kind::Field => Operand::Dot,
            Kind::Quoted | Kind::Raw => Operand::Str(self.string(token)?),
            Kind::Number => Operand::Number(
                literal::number(&text())
                    .ok_or_else(|| error(format!("bad number {:?}", text())))?,
            ),
            Kind::Char => Operand::Number(
                literal::character(&bytes[1..bytes.len() - 1])
                    .ok_or_else(|| error(format!("malformed character constant {}", text())))?,
            ),
            Kind::Variable
                if self.scope.variables.iter().any(|(known, _)| known.as_bytes() == bytes) =>
            {
                Operand::Variable(self.resolve(bytes.into()))
            }
            Kind::Variable => return Err(error(format!("undefined variable {:?}", text()))),
            Kind::LeftParen => {
                let inner = self
                    .nested(|parser| parser.pipeline("parenthesized pipeline", Kind::RightParen))?;
                Operand::Pipeline(Box::new(inner))
            }
            Kind::Word => match bytes {
                b"nil" => Operand::Nil,
                b"true" => Operand::Bool(true),
                b"false" => Operand::Bool(false),
                b"if" | b"else" | b"end" | b"range" | b"with" | b"define" | b"template"
                | b"block" => {
                    return Err(self.unexpected(token, place));
                }
                _ => {
                    let callee = self.callee(&text(), token.at())?;
                    if needs_helm_4_3(callee.name) {
                        self.call_of_helm_4_3.get_or_insert((callee.name, token.at().line));
                    }
                    Operand::Function(Box::new(callee))
                }
            },
            _ => return Err(self.unexpected(token, place)),
        })
    }

    pub fn string(&self, token: &Token) -> Parsed<Str> {
        let inside = self.source.slice(token.span.start + 1..token.span.end - 1);
        match token.kind {
            Kind::Raw if inside.contains(&b'\r') => {
                Ok(inside.iter().copied().filter(|&byte| byte != b'\r').collect::<Vec<u8>>().into())
            }
            Kind::Quoted if inside.contains(&b'\\') => literal::unescape(&inside, b'"')
                .map(Str::from)
                .ok_or_else(|| SyntaxError::new(token.at(), "invalid escape in quoted string")),
            _ => Ok(inside),
        }
    }
}
