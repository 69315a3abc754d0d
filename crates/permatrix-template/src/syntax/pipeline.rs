//! The inside of an action: variables, commands and their operands.

use permatrix_functions::needs_helm_4_3;
use permatrix_value::{Helm, Str};

use super::ast::{Command, Operand, Pipeline, Position, Variable};
use super::callee::Callee;
use super::lexer::{Token, TokenKind};
use super::parser::{ParseResult, Parser, ShortList, exact};
use super::{ParseError, literal};

impl Parser<'_> {
    /// Parses up to and including the `closing` token.
    pub fn pipeline(&mut self, place: &str, closing: TokenKind) -> ParseResult<Pipeline> {
        let at = self.peek().at();
        let (names, assigns) = self.targets(place)?;
        // The names pass the parser from here on, but get their slots only after the commands.
        self.scope.variables.extend(names.iter().map(|name| (name.clone(), None)));
        let mut commands = ShortList::<Command>::new();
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
                return Err(ParseError::new(
                    command.at,
                    "a pipe leads into something that is not a function",
                ));
            }
            commands.push(command);
            if self.peek().kind == TokenKind::Pipe {
                self.advance();
            } else if self.peek().kind != closing {
                return Err(self.unexpected(self.peek(), place));
            }
        }
        self.advance();
        if commands.is_empty() {
            return Err(ParseError::new(at, format!("missing value for {place}")));
        }
        let targets = names
            .into_iter()
            .map(|name| if assigns { self.resolve(name) } else { self.declare(name) });
        Ok(Pipeline { targets: targets.collect(), assigns, commands: exact(commands), at })
    }

    fn targets(&mut self, place: &str) -> ParseResult<(Vec<Str>, bool)> {
        let kinds = [0, 1, 2, 3].map(|distance| self.peek_at(distance).kind);
        let count = match kinds {
            [TokenKind::Variable, TokenKind::Declare | TokenKind::Assign, ..] => 1,
            [
                TokenKind::Variable,
                TokenKind::Comma,
                TokenKind::Variable,
                TokenKind::Declare | TokenKind::Assign,
            ] if place == "range" => 2,
            [TokenKind::Variable, TokenKind::Comma, ..] => {
                return Err(ParseError::new(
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
        Ok((names.collect(), kinds[2 * count - 1] == TokenKind::Assign))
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

    fn command(&mut self, place: &str) -> ParseResult<Command> {
        let at = self.peek().at();
        let head = self.operand(place)?;
        let mut arguments = ShortList::new();
        while !matches!(
            self.peek().kind,
            TokenKind::Pipe | TokenKind::Close | TokenKind::RightParen
        ) {
            if !self.peek().spaced {
                return Err(self.unexpected(self.peek(), "operand"));
            }
            arguments.push(self.operand("operand")?);
        }
        Ok(Command { head, arguments: exact(arguments), at })
    }

    fn operand(&mut self, place: &str) -> ParseResult<Operand> {
        let token = self.advance();
        let term = self.term(&token, place)?;
        let field = |parser: &Self, token: &Token| {
            parser.source.slice(token.span.start + 1..token.span.end)
        };
        let mut names = ShortList::new();
        if token.kind == TokenKind::Field {
            names.push(field(self, &token));
        }
        while self.peek().kind == TokenKind::Field && !self.peek().spaced {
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

    fn callee(&self, name: &str, at: Position) -> ParseResult<Callee> {
        Callee::named(name, self.helm).ok_or_else(|| {
            let newer = match Callee::named(name, Helm::V4) {
                Some(_) if needs_helm_4_3(name) => " in Helm 3; it needs Helm 4.3",
                Some(_) => " in Helm 3; it needs Helm 4",
                None => "",
            };
            ParseError::new(at, format!("function {name:?} not defined{newer}"))
        })
    }

    fn term(&mut self, token: &Token, place: &str) -> ParseResult<Operand> {
        let bytes = self.bytes(token);
        let text = || String::from_utf8_lossy(bytes);
        let error = |message: String| ParseError::new(token.at(), message);
        Ok(match token.kind {
            TokenKind::Dot | TokenKind::Field => Operand::Dot,
            TokenKind::Quoted | TokenKind::Raw => Operand::Str(self.string(token)?),
            TokenKind::Number => Operand::Number(
                literal::number(&text())
                    .ok_or_else(|| error(format!("bad number {:?}", text())))?,
            ),
            TokenKind::Char => Operand::Number(
                literal::character(&bytes[1..bytes.len() - 1])
                    .ok_or_else(|| error(format!("malformed character constant {}", text())))?,
            ),
            TokenKind::Variable
                if self.scope.variables.iter().any(|(known, _)| known.as_bytes() == bytes) =>
            {
                Operand::Variable(self.resolve(bytes.into()))
            }
            TokenKind::Variable => return Err(error(format!("undefined variable {:?}", text()))),
            TokenKind::LeftParen => {
                let inner = self.nested(|parser| {
                    parser.pipeline("parenthesized pipeline", TokenKind::RightParen)
                })?;
                Operand::Pipeline(Box::new(inner))
            }
            TokenKind::Word => match bytes {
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

    pub fn string(&self, token: &Token) -> ParseResult<Str> {
        let inside = self.source.slice(token.span.start + 1..token.span.end - 1);
        match token.kind {
            TokenKind::Raw if inside.contains(&b'\r') => {
                Ok(inside.iter().copied().filter(|&byte| byte != b'\r').collect::<Vec<u8>>().into())
            }
            TokenKind::Quoted if inside.contains(&b'\\') => literal::unescape(&inside, b'"')
                .map(Str::from)
                .ok_or_else(|| ParseError::new(token.at(), "invalid escape in quoted string")),
            _ => Ok(inside),
        }
    }
}
