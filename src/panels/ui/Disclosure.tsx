import { useState, type ReactNode } from "react";
import { View } from "react-native";
import { Row, type RowProps } from "./Card";
import { Stack } from "./layout";

export interface DisclosureProps extends Omit<RowProps, "icon" | "onPress"> {
  isInitiallyExpanded?: boolean;
  /** Together with `isExpanded`, makes the component controlled. */
  onToggle?: (isExpanded: boolean) => void;
  /** Expands the row and prevents collapsing it, so that an error inside stays visible. */
  isForcedOpen?: boolean;
  /** Cancels the row's padding, to align it with adjacent fields. */
  isFlush?: boolean;
  /** Rendered below the title while collapsed. */
  summary?: ReactNode;
}

/** A `Row` that expands to show `children`. */
export function Disclosure(props: DisclosureProps): ReactNode {
  const [isLocallyExpanded, setIsLocallyExpanded] = useState(props.isInitiallyExpanded ?? false);
  const { isExpanded = isLocallyExpanded, onToggle = setIsLocallyExpanded } = props;
  if (props.isForcedOpen && !isLocallyExpanded) setIsLocallyExpanded(true);
  return (
    <View style={props.isFlush && { marginHorizontal: -16, marginVertical: -8 }}>
      <Row
        {...props}
        icon={isExpanded ? "ChevronDown" : "ChevronRight"}
        isExpanded={isExpanded}
        onPress={() => onToggle(!isExpanded)}
      >
        {!isExpanded && props.summary}
      </Row>
      {isExpanded && (
        <Stack gap={16} style={{ padding: 16, paddingTop: 8 }}>
          {props.children}
        </Stack>
      )}
    </View>
  );
}
