use std::fs;

use contract_runtime::schema::canonical_json;

use crate::json_files;

#[test]
#[ignore = "needs the RFC 8785 vectors in CONTRACT_TEST_DATA"]
fn every_vector_gets_its_canonical_form() {
    let (inputs, outputs) = (json_files("rfc8785/input"), json_files("rfc8785/output"));
    assert_eq!(inputs.len(), outputs.len());
    for (input, output) in inputs.iter().zip(&outputs) {
        let expected = fs::read_to_string(output).unwrap();
        assert_eq!(canonical_json(&fs::read_to_string(input).unwrap()).unwrap(), expected, "{input:?}");
        assert_eq!(canonical_json(&expected).unwrap(), expected, "{output:?}");
    }
    println!("RFC 8785: {} vectors match", inputs.len());
}
