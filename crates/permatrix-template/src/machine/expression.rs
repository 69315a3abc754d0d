//! Pipelines, commands and operands.

use permatrix_value::{Cond, Value};

use super::statement::unwrap_nil;
use super::{Machine, RunResult, Stop};
use crate::syntax::ast::{Number, Operand, Pipeline};

/// The arguments of a command: those written after it, and the one piped into it.
#[derive(Clone, Copy)]
pub(super) struct Arguments<'a> {
    pub written: &'a [Operand],
    pub piped: Option<&'a Value>,
    pub dot: &'a Value,
}

impl<'a> Arguments<'a> {
    pub fn none(dot: &'a Value) -> Arguments<'a> {
        Arguments { written: &[], piped: None, dot }
    }

    pub fn count(&self) -> usize {
        self.written.len() + usize::from(self.piped.is_some())
    }
}

impl Machine<'_> {
    pub(super) fn pipeline(&mut self, pipeline: &Pipeline, dot: &Value) -> RunResult<Value> {
        let outcome = self.run_pipeline(pipeline, dot);
        self.note_outcome(pipeline, &outcome);
        outcome
    }

    fn run_pipeline(&mut self, pipeline: &Pipeline, dot: &Value) -> RunResult<Value> {
        let (mut result, mark) = (None, self.dependencies.mark());
        for command in &pipeline.commands {
            self.move_to(command.at);
            let arguments = Arguments { written: &command.arguments, piped: result.as_ref(), dot };
            result = Some(unwrap_nil(self.command(&command.head, arguments)?));
        }
        let value = result.unwrap_or_default();
        self.bind(pipeline, std::iter::repeat_with(|| value.clone()), mark)?;
        Ok(value)
    }

    fn command(&mut self, head: &Operand, arguments: Arguments<'_>) -> RunResult<Value> {
        match head {
            Operand::Function(callee) => self.call(callee, None, arguments),
            Operand::Fields { of, names, at } => self.fields(of, names, *at, arguments),
            _ if arguments.count() > 0 => {
                Err(self.crash("can't give an argument to something that is not a function"))
            }
            Operand::Nil => Err(self.crash("nil is not a command")),
            _ => self.operand(head, arguments.dot),
        }
    }

    pub(super) fn operand(&mut self, operand: &Operand, dot: &Value) -> RunResult<Value> {
        match operand {
            Operand::Dot => Ok(dot.clone()),
            Operand::Nil => Ok(Value::MISSING),
            Operand::Bool(truth) => Ok((*truth).into()),
            Operand::Str(text) => Ok(text.clone().into()),
            Operand::Number(Number { written_as_float: true, float, .. }) => Ok((*float).into()),
            Operand::Number(Number { integer: Some(integer), .. }) => Ok(Value::int(*integer)),
            Operand::Number(Number { float, .. }) => {
                Err(self.crash(format!("{float} overflows int")))
            }
            Operand::Variable(variable) => self.read(variable),
            Operand::Function(callee) => self.call(callee, None, Arguments::none(dot)),
            Operand::Pipeline(pipeline) => self.nested(|machine| machine.pipeline(pipeline, dot)),
            Operand::Fields { of, names, at } => self.fields(of, names, *at, Arguments::none(dot)),
        }
    }

    /// `and` and `or`: the first operand whose truth is `decisive`, or else the last.
    pub(super) fn short_circuit(
        &mut self,
        decisive: bool,
        arguments: Arguments<'_>,
    ) -> RunResult<Value> {
        let mut results = Vec::new();
        let mut open = Cond::TRUE;
        for index in 0..arguments.count() {
            let evaluated = self.under(open, |machine| {
                let value = match arguments.written.get(index) {
                    Some(operand) => machine.operand(operand, arguments.dot)?,
                    None => arguments.piped.cloned().unwrap_or_default(),
                };
                if index + 1 == arguments.count() {
                    return Ok((Cond::TRUE, value));
                }
                let truth = machine.test(&value);
                Ok((if decisive { truth } else { !truth }, value))
            })?;
            let Some((decides, value)) = evaluated else { break };
            if !self.context.intersects(open - decides) {
                self.pass_over_operands(arguments.written.get(index + 1..).unwrap_or_default());
            }
            if (open & decides).is_true() {
                return Ok(value);
            }
            if !decides.is_false() {
                results.push((open & decides, value));
            }
            open -= decides;
        }
        if results.is_empty() {
            Err(Stop::Failed)
        } else {
            Ok(Value::choice(results).within(self.context))
        }
    }
}
